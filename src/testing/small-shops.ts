import fc from "fast-check";
import { expect } from "vitest";

export const SMALL_CATALOGUE = 6;

/** Baskets of item indices, oldest first, small enough for a model's formula to be worked out by brute force. */
export const smallHistory = fc.array(fc.uniqueArray(fc.nat(SMALL_CATALOGUE - 1), { minLength: 1, maxLength: 3 }), {
  minLength: 1,
  maxLength: 5,
});

export const smallShop = fc.array(smallHistory, { minLength: 1, maxLength: 6 });

export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, digits = 9) {
  expect(Array.from(actual)).toEqual(Array.from(expected, (value) => expect.closeTo(value, digits)));
}
