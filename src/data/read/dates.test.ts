import fc from "fast-check";
import { expect, it } from "vitest";
import { dateStyle, readTimeOfDay } from "./dates.js";
import { readQuantities } from "./quantities.js";

const readAll = (texts: string[], format?: string) =>
  texts.map(dateStyle(texts, "f", { format }).read).map((time) => new Date(time * 1000).toJSON()?.slice(0, 19));

it.each([
  "2025-04-13T21:05:00+09:00",
  "2025-04-13 21:05:00.123 -0400",
  "2025/4/13 21:05",
  "13.04.2025 21:05",
  "13/04/25 21:05",
  "4/13/2025 9:05 PM",
  "4-13-25, 9:05:00 p.m. EST",
  "13-Apr-25 21:05",
  "Sunday, April 13th, 2025 at 9:05pm",
  "Sun Apr 13 21:05:00 +0000 2025",
  "13 de abril de 2025 21:05",
  "2025年4月13日 21:05",
  "20250413T210500Z",
  "20250413210500",
  "45760,878472222",
  "1744578300",
  "1.7445783e9",
  "1744578300000",
  "1744578300000000000",
])("reads %s on the shop's own clock", (text) => expect(readAll([text])).toEqual(["2025-04-13T21:05:00"]));

it.each(["2025-02-29", "0000-00-00", "9999-12-31", "13/13/2025", "2025-04-13 25:00", "April 2025", "soon", "12", ""])(
  "does not read %j among dates",
  (text) => expect(readAll(["2025-04-13", "2025-04-14", text])[2]).toBeUndefined(),
);

it("lets the whole column decide between day and month, or asks", () => {
  expect(readAll(["01/02/2025", "13/02/2025"])[0]).toBe("2025-02-01T00:00:00");
  expect(readAll(["01/02/2025", "02/13/2025"])[0]).toBe("2025-01-02T00:00:00");
  expect(readAll(["25/04/02", "25/04/28"])[0]).toBe("2025-04-02T00:00:00");
  expect(readAll(["01.02.2025"])[0]).toBe("2025-02-01T00:00:00");
  expect(() => readAll(["01/01/2025", "01/02/2025"])).toThrow(/"01\/02\/2025".*--date-format/);
  expect(() => readAll(["01/02/25", "03/04/25"])).toThrow(/--date-format/);
});

it.each([
  ["DD/MM/YYYY", "01/02/2025"],
  ["%m/%d/%y %H:%M", "02/01/25 00:00"],
  ["HH:mm dd-MM-yy", "00:00 01-02-25"],
  ["DDMMYYYY", "01022025"],
  ["YYMMDD", "250201"],
  ["day-first", "2025-02-01"],
  ["excel", "45689"],
])("follows the format %s", (format, text) => expect(readAll([text], format)).toEqual(["2025-02-01T00:00:00"]));

it("refuses a format that it does not know", () => expect(() => readAll(["1"], "QQ")).toThrow("--date-format QQ"));

it("reads any day in either order, or asks", () => {
  const day = fc.date({ min: new Date("1990-01-01"), max: new Date("2060-01-01"), noInvalidDate: true });
  fc.assert(
    fc.property(fc.array(day, { minLength: 1 }), fc.constantFrom("en-GB", "en-US", "de"), (days, locale) => {
      const texts = days.map((date) => date.toLocaleDateString(locale, { timeZone: "UTC" }));
      const expected = days.map((date) => `${date.toJSON().slice(0, 10)}T00:00:00`);
      const open = locale !== "de" && days.every((date) => date.getUTCDate() <= 12);
      if (open && days.some((date) => date.getUTCDate() !== date.getUTCMonth() + 1))
        expect(() => readAll(texts)).toThrow();
      else expect(readAll(texts)).toEqual(expected);
    }),
  );
});

it("reads times of day", () => {
  expect(["9:30", "9:30 PM", "930", "0.5", "1899-12-30T09:30:00", "?"].map(readTimeOfDay)).toEqual([
    34200, 77400, 34200, 43200, 34200, 0,
  ]);
});

it("reads quantities, with the column deciding what a comma is", () => {
  const texts = ["2E+00", "２", "2 pcs", "x2", "−2", "(2)", "2-", "1 200", "1,200", "about 2"];
  expect(readQuantities(texts, false)).toEqual([2, 2, 2, 2, -2, -2, -2, 1200, 1200, NaN]);
  expect(readQuantities(["1,250", "0,5", "1.200"], false)).toEqual([1.25, 0.5, 1200]);
  expect(readQuantities(["1,250"], true)).toEqual([1.25]);
  expect(readQuantities(["1.250", "0.125"], true)).toEqual([1.25, 0.125]);
});
