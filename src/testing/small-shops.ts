import fc from "fast-check";

export const SMALL_CATALOGUE = 6;

/** Baskets of item indices, oldest first, small enough for a model's formula to be worked out by brute force. */
export const smallHistory = fc.array(fc.uniqueArray(fc.nat(SMALL_CATALOGUE - 1), { minLength: 1, maxLength: 3 }), {
  minLength: 1,
  maxLength: 5,
});

export const smallShop = fc.array(smallHistory, { minLength: 1, maxLength: 6 });
