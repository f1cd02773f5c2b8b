"""LightGBM on engineered features, from file to lists: lightgbm_ranker.py ORDERS.csv LISTS.csv THREADS MISS_RATE

A row is a customer, a target basket and a candidate: one of their own items, or a current best seller. Features are
built with NumPy, for all customers at once. Dates are not used. Training keeps the share MISS_RATE of the candidates
that were not bought.
"""

import sys

import lightgbm
import numpy as np
import pandas as pd

K, TARGETS, BEST_SELLERS, FOLDS = 10, 6, 60, 5
DECAYS = (0.5, 0.75, 0.9, 0.97)
MOST_TREES = 300
SETTINGS = dict(objective="binary", num_leaves=63, learning_rate=0.1, max_bin=63, min_data_in_leaf=100, verbose=-1)


class Shop:
    def __init__(self, customer, basket, item):
        self.customers, self.items = customer.max() + 1, item.max() + 1
        self.lengths = np.zeros(self.customers, np.int32)
        np.maximum.at(self.lengths, customer, basket)
        order = np.lexsort((basket, item, customer))
        self.customer, self.item = customer[order], item[order]
        # How many newer baskets the customer has. A pair's purchases lie together, oldest first.
        self.age = self.lengths[self.customer] - basket[order]
        self.first = np.r_[True, (np.diff(self.customer) != 0) | (np.diff(self.item) != 0)]
        self.pair = np.cumsum(self.first) - 1
        self.item_features = np.stack([self.describe_items(self.customer % FOLDS != f) for f in range(FOLDS)])
        self.best_sellers = np.argsort(-np.bincount(self.item, self.age < 2, self.items))[:BEST_SELLERS]

    def describe_items(self, chosen):
        """From other customers than those it is used for, so that no row's own target is in it."""
        item, age, first = self.item[chosen], self.age[chosen], self.first[chosen]
        weights = (None, first, age == 0, first * age)
        sales, buyers, newest, chances = (np.bincount(item, w, self.items) for w in weights)
        repeat_rate = (sales - buyers + 20 * (sales - buyers).sum() / chances.sum()) / (chances + 20)
        return np.column_stack([sales, buyers, newest, repeat_rate]).astype(np.float32)

    def rows(self, hidden, miss_rate=1):
        """Customers, items, labels and features, with everyone's newest `hidden` baskets out of sight."""
        bought = np.zeros(self.pair[-1] + 1, bool)
        bought[self.pair[self.age == hidden - 1]] = True
        seen = self.age >= hidden
        age, owner, first = self.age[seen] - hidden, self.customer[seen], self.first[seen]
        starts = np.flatnonzero(first)
        ends = np.r_[starts[1:], len(age)]
        own_customer, own_item = owner[starts], self.item[seen][starts]
        baskets = np.maximum(self.lengths - hidden, 1)
        count, since, known = ends - starts, age[ends - 1] + 1, age[starts] + 1
        gap = (known - since) / np.maximum(count - 1, 1)
        habits = [count, count / baskets[own_customer], since, known, gap, since / np.where(gap > 0, gap, np.inf)]
        habits += [np.add.reduceat((decay ** np.arange(age.max() + 1))[age], starts) for decay in DECAYS]
        habits += [np.logical_or.reduceat(age == recent, starts) for recent in range(4)]
        purchases, last, distinct = (np.bincount(owner, w, self.customers) for w in (None, age == 0, first))
        people = np.column_stack([baskets, purchases / baskets, last, 1 - distinct / np.maximum(purchases, 1)])

        # The last column collects the items that are no best sellers.
        slot = np.full(self.items, BEST_SELLERS)
        slot[self.best_sellers] = np.arange(BEST_SELLERS)
        new = np.repeat((self.lengths > hidden)[:, None], BEST_SELLERS + 1, axis=1)
        new[own_customer, slot[own_item]] = new[:, -1] = False
        hits = np.zeros_like(new)
        hits[self.customer[self.age == hidden - 1], slot[self.item[self.age == hidden - 1]]] = True
        own_hits = bought[self.pair[seen][starts]]
        own = slice(None)
        if miss_rate < 1:
            random = np.random.default_rng(hidden)
            new &= hits | (random.random(new.shape, np.float32) < miss_rate)
            own = np.flatnonzero(own_hits | (random.random(len(starts), np.float32) < miss_rate))
        new_customer, new_slot = np.nonzero(new)

        customer = np.r_[own_customer[own], new_customer]
        item = np.r_[own_item[own], self.best_sellers[new_slot]]
        features = np.zeros((len(item), len(habits) + 8), np.float32)
        features[: len(item) - len(new_slot), :-8] = np.array([habit[own] for habit in habits], np.float32).T
        features[:, -8:-4] = people[customer]
        features[:, -4:] = self.item_features[customer % FOLDS, item]
        return customer, item, np.r_[own_hits[own], hits[new]], features


def main(orders_file, lists_file, threads, miss_rate):
    orders = pd.read_csv(orders_file, dtype={"customer_id": "category", "item_id": "category"})
    customer, item = (orders[name].cat.codes.to_numpy(np.int32) for name in ("customer_id", "item_id"))
    shop = Shop(customer, orders["order_id"].to_numpy(np.int32), item)

    parts = [shop.rows(1 + older, float(miss_rate)) for older in range(TARGETS)]
    customer, _, label, features = map(np.concatenate, zip(*parts))
    del parts
    settings = dict(SETTINGS, num_threads=int(threads), force_row_wise=True)
    stopping = customer % 11 == 0
    training = lightgbm.Dataset(features[~stopping], label[~stopping])
    validation = [training.create_valid(features[stopping], label[stopping])]
    stop = [lightgbm.early_stopping(10, verbose=False)]
    trees = lightgbm.train(settings, training, MOST_TREES, validation, callbacks=stop)

    customer, item, _, features = shop.rows(0)
    scores = trees.predict(features, raw_score=True, num_threads=int(threads))
    order = np.argsort(customer * 100.0 - scores)
    best = order[(np.searchsorted(customer[order], np.arange(shop.customers))[:, None] + np.arange(K)).ravel()]
    customers, items = (orders[name].cat.categories for name in ("customer_id", "item_id"))
    ranks = np.tile(np.arange(1, K + 1), shop.customers)
    lists = {"customer_id": customers[customer[best]], "rank": ranks, "item_id": items[item[best]]}
    pd.DataFrame(lists).to_csv(lists_file, index=False)


main(*sys.argv[1:])
