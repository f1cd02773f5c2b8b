/** A need that comes back every few days, and the products that meet it, most liked first. */
export interface Need {
  everyDays: number;
  /** The share of households that have it, among those with its taste. */
  share: number;
  /** Needs of one taste come together in a household. */
  taste?: (typeof TASTES)[number];
  products: string[];
}

export const TASTES = ["baby", "cat", "dog", "baking", "plant-based", "meat", "italian", "asian"] as const;

function need(everyDays: number, share: number, products: string, taste?: Need["taste"]): Need {
  return { everyDays, share, taste, products: products.split(", ") };
}

export const NEEDS: readonly Need[] = [
  need(6, 0.85, "Semi-skimmed milk 2 l, Whole milk 2 l, Skimmed milk 1 l, Lactose-free milk 1 l"),
  need(7, 0.85, "Wholemeal loaf, White loaf, Sourdough loaf, Rye bread, Seeded rolls"),
  need(12, 0.75, "Free-range eggs ×12, Free-range eggs ×6, Organic eggs ×6"),
  need(7, 0.7, "Bananas, Organic bananas"),
  need(12, 0.55, "Gala apples, Granny Smith apples, Conference pears, Clementines"),
  need(10, 0.5, "Vine tomatoes, Cherry tomatoes, Cucumber"),
  need(11, 0.45, "Baby spinach, Romaine lettuce, Rocket, Broccoli"),
  need(21, 0.6, "Potatoes 2 kg, Sweet potatoes, New potatoes"),
  need(20, 0.6, "Brown onions, Red onions, Carrots 1 kg"),
  need(22, 0.6, "Salted butter, Unsalted butter, Olive spread"),
  need(17, 0.6, "Mature cheddar, Gouda slices, Feta, Brie"),
  need(10, 0.5, "Greek yoghurt, Strawberry yoghurt, Skyr, Kefir"),
  need(26, 0.6, "Espresso beans 500 g, Ground filter coffee, Instant coffee, Decaf ground coffee"),
  need(42, 0.45, "Breakfast tea ×80, Green tea ×40, Peppermint tea ×40"),
  need(22, 0.5, "Porridge oats, Nut muesli, Corn flakes, Honey granola"),
  need(11, 0.4, "Orange juice 1 l, Apple juice 1 l, Sparkling water ×6"),
  need(14, 0.4, "Dark chocolate, Milk chocolate, Salted crisps, Oat biscuits"),
  need(50, 0.5, "Olive oil 750 ml, Sunflower oil 1 l"),
  need(40, 0.35, "Strawberry jam, Peanut butter, Honey"),
  need(28, 0.75, "Toilet roll ×9, Recycled toilet roll ×9"),
  need(45, 0.6, "Laundry liquid, Laundry powder"),
  need(38, 0.55, "Washing-up liquid, Dishwasher tablets"),
  need(55, 0.5, "Toothpaste, Sensitive toothpaste"),
  need(12, 0.95, "Nappies size 3, Nappies size 4, Nappies size 5", "baby"),
  need(15, 0.9, "Baby wipes, Unscented baby wipes", "baby"),
  need(9, 0.7, "Apple purée pouches, Baby porridge", "baby"),
  need(13, 0.95, "Cat food with salmon, Cat food with chicken", "cat"),
  need(27, 0.8, "Clumping cat litter, Wood cat litter", "cat"),
  need(24, 0.95, "Dry dog food 3 kg, Tinned dog food ×6", "dog"),
  need(18, 0.7, "Dog chews, Dog biscuits", "dog"),
  need(25, 0.9, "Plain flour, Strong bread flour", "baking"),
  need(40, 0.8, "Caster sugar, Brown sugar", "baking"),
  need(45, 0.7, "Dried yeast, Baking powder, Vanilla extract", "baking"),
  need(7, 0.9, "Oat drink 1 l, Soya drink 1 l, Almond drink 1 l", "plant-based"),
  need(12, 0.8, "Firm tofu, Smoked tofu, Falafel", "plant-based"),
  need(13, 0.7, "Hummus, Chickpeas, Red lentils", "plant-based"),
  need(10, 0.9, "Chicken breasts, Chicken thighs, Whole chicken", "meat"),
  need(15, 0.8, "Minced beef, Pork sausages, Smoked bacon", "meat"),
  need(15, 0.9, "Spaghetti, Penne, Fusilli", "italian"),
  need(15, 0.85, "Chopped tomatoes, Passata, Basil pesto", "italian"),
  need(24, 0.7, "Parmesan, Mozzarella", "italian"),
  need(28, 0.9, "Jasmine rice 1 kg, Egg noodles, Basmati rice 1 kg", "asian"),
  need(20, 0.7, "Coconut milk, Red curry paste", "asian"),
  need(55, 0.8, "Soy sauce, Sweet chilli sauce", "asian"),
];

/** Bought on impulse while in season: between these fractions of the simulated time. */
export const SEASONAL: readonly { name: string; from: number; to: number }[] = [
  { name: "Asparagus", from: 0, to: 0.3 },
  { name: "Strawberries", from: 0.15, to: 0.6 },
  { name: "Watermelon", from: 0.35, to: 0.7 },
  { name: "Plums", from: 0.6, to: 1 },
  { name: "Butternut squash", from: 0.75, to: 1 },
];
