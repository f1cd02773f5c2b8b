// The papers' own figures, in percent and as printed.
import type { SetName } from "./cell.js";

type Table = Partial<Record<SetName, Record<string, number[]>>>;

/** The SAFERec paper's Table 2. Its NDCG is filed under the variant that its size suggests. */
const SAFEREC_METRICS = ["recall@10", "recall@100", "ndcg-hits@10", "ndcg-hits@100", "novelty@10", "novelty@100"];
const SAFEREC: Table = {
  tafeng: {
    popular: [6.33, 18.45, 15.89, 21.43, 91.36, 96.42],
    "gp-pop": [9.991, 27.08, 20.84, 26.42, 13.73, 75.18],
    "tifu-knn": [8.97, 15.57, 20.05, 22.54, 13.73, 75.18],
    "up-cf": [12.14, 27.01, 24.17, 28.54, 18.05, 75.22],
    dnntsp: [12.76, 24.55, 19.55, 25.24, 19.1, 75.76],
    "sasrec-basket": [7.11, 19.47, 13.81, 9.95, 91.42, 96.46],
    saferec: [12.56, 27.61, 25.04, 29.27, 28.65, 79.64],
  },
  taobao: {
    popular: [0.33, 2.29, 0.52, 1.57, 99.34, 99.64],
    "gp-pop": [6.37, 10.28, 6.7, 8.35, 7.01, 86.27],
    "tifu-knn": [7.21, 8.5, 8.43, 8.96, 7.01, 86.27],
    "up-cf": [6.48, 10.18, 6.84, 9.22, 7.04, 86.27],
    dnntsp: [6.23, 9.66, 6.39, 7.87, 7.11, 86.29],
    "sasrec-basket": [0.46, 2.25, 0.65, 1.59, 99.36, 99.65],
    saferec: [7.07, 10.14, 8.0, 9.49, 7.94, 94.06],
  },
  dunnhumby: {
    popular: [8.14, 18.15, 27.03, 28.12, 47.71, 67.07],
    "gp-pop": [14.15, 33.12, 38.05, 39.4, 0.33, 5.55],
    "tifu-knn": [14.72, 34.02, 39.13, 40.35, 0.33, 5.55],
    "up-cf": [15.03, 33.95, 40.26, 40.63, 0.33, 7.64],
    dnntsp: [12.79, 30.23, 34.92, 39.61, 1.08, 9.23],
    "sasrec-basket": [8.4, 19.21, 26.55, 28.57, 45.07, 66.59],
    saferec: [16.19, 35.85, 40.86, 41.84, 1.47, 10.29],
  },
};

/** The CLEA paper's Tables 2 and 4. */
const CLEA_METRICS = ["recall@5", "precision@5", "f1@5", "ndcg@5"];
const CLEA: Table = {
  instacart: {
    popular: [5.07, 9.81, 6.11, 11.26],
    psp: [19.31, 31.79, 21.35, 34.73],
    "item-knn": [18.35, 27.09, 19.19, 29.5],
    fpmc: [24.8, 39.69, 27.19, 45.82],
    dream: [26.78, 41.3, 28.68, 49.05],
    gru4rec: [28.14, 44.58, 30.54, 51.94],
    sasrec: [30.9, 46.76, 33.07, 53.97],
    beacon: [31.63, 49.21, 34.2, 56.58],
    bert4rec: [32.53, 51.03, 35.35, 59.16],
    clea: [36.47, 55.36, 39.08, 63.07],
    "clea-no-denoise": [31.26, 48.69, 33.77, 56.1],
    "clea-soft": [34.53, 53.11, 37.04, 60.76],
    "clea-joint": [35.24, 54.34, 38.16, 62.1],
  },
  dunnhumby: {
    popular: [5.4, 22.0, 8.2, 21.75],
    psp: [8.39, 34.45, 12.68, 39.21],
    "item-knn": [8.08, 27.86, 11.44, 23.11],
    fpmc: [10.21, 41.38, 15.19, 44.07],
    dream: [11.14, 42.41, 16.22, 47.41],
    gru4rec: [11.36, 43.75, 17.01, 48.62],
    sasrec: [12.08, 46.36, 17.7, 50.57],
    beacon: [12.68, 49.57, 18.31, 54.29],
    bert4rec: [13.71, 51.38, 19.79, 56.54],
    clea: [15.34, 59.03, 22.49, 63.08],
    "clea-no-denoise": [12.03, 46.97, 17.7, 52.19],
    "clea-soft": [13.8, 54.27, 20.36, 59.08],
    "clea-joint": [14.88, 57.77, 21.77, 61.63],
  },
  tafeng: {
    popular: [6.82, 4.44, 4.31, 8.81],
    psp: [13.63, 12.92, 11.06, 18.05],
    "item-knn": [13.33, 12.17, 10.52, 15.45],
    fpmc: [15.91, 13.67, 11.88, 20.4],
    dream: [16.93, 14.04, 12.46, 21.28],
    gru4rec: [17.27, 14.28, 12.68, 21.85],
    sasrec: [17.44, 15.0, 12.91, 23.15],
    beacon: [18.21, 15.76, 13.74, 23.83],
    bert4rec: [19.02, 16.21, 14.29, 24.52],
    clea: [20.03, 18.16, 15.56, 27.17],
    "clea-no-denoise": [17.93, 15.8, 13.61, 23.88],
    "clea-soft": [18.55, 16.23, 14.04, 24.68],
    "clea-joint": [18.77, 16.35, 14.21, 25.33],
  },
  valuedshopper: {
    popular: [5.7, 21.25, 8.55, 23.42],
    psp: [9.88, 36.67, 15.21, 38.77],
    "item-knn": [8.67, 30.75, 12.73, 29.95],
    fpmc: [12.3, 46.76, 18.54, 49.95],
    dream: [12.95, 47.74, 19.28, 51.57],
    gru4rec: [14.33, 51.37, 21.15, 55.75],
    sasrec: [14.7, 53.02, 21.87, 57.07],
    beacon: [15.43, 55.99, 22.84, 60.73],
    bert4rec: [16.48, 58.48, 24.39, 62.86],
    clea: [17.73, 63.43, 26.15, 66.1],
    "clea-no-denoise": [14.88, 53.92, 22.16, 58.31],
    "clea-soft": [16.12, 59.34, 24.27, 63.01],
    "clea-joint": [16.01, 58.28, 23.76, 62.07],
  },
};

export type Paper = "saferec" | "clea";

/** As a share, like our own figures. */
export function published(paper: Paper, set: SetName, model: string, metric: string): number | undefined {
  const [table, metrics] = paper === "saferec" ? [SAFEREC, SAFEREC_METRICS] : [CLEA, CLEA_METRICS];
  const value = table[set]?.[model]?.[metrics.indexOf(metric)];
  return value && value / 100;
}

/** The CLEA paper's Table 3: F1@5 of Instacart's sparse, medium and dense customers. */
export const GROUP_F1: Record<string, number[] | undefined> = {
  popular: [4.12, 5.82, 7.65],
  psp: [22.81, 22.27, 19.02],
  "item-knn": [20.89, 19.77, 17.46],
  fpmc: [27.86, 27.81, 24.99],
  dream: [31.07, 27.99, 26.51],
  gru4rec: [31.92, 31.81, 28.16],
  beacon: [32.39, 35.67, 33.49],
  sasrec: [31.33, 33.96, 32.12],
  bert4rec: [33.06, 35.89, 35.96],
  clea: [36.82, 40.63, 38.51],
};

/** Items that CLEA removes from a basket, from its section 4.4, and the mean basket, from its Table 1. */
export const REMOVED = {
  tafeng: [5.01, 6.27],
  instacart: [7.54, 9.2],
  dunnhumby: [8.92, 10.8],
  valuedshopper: [6.23, 9.17],
};

/** Customers, items and baskets, from each paper's Table 1. */
export const SIZES: Record<Paper, Partial<Record<SetName, number[]>>> = {
  saferec: {
    tafeng: [19_112, 14_713, 104_257],
    dunnhumby: [2_495, 33_910, 222_196],
    taobao: [144_408, 82_310, 820_764],
  },
  clea: {
    tafeng: [13_949, 11_997, 93_372],
    instacart: [6_886, 8_222, 112_503],
    dunnhumby: [36_241, 4_995, 176_849],
    valuedshopper: [9_997, 6_421, 280_762],
  },
};
