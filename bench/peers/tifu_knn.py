"""TIFU-KNN on SciPy, at basketcast's defaults: tifu_knn.py ORDERS.csv LISTS.csv THREADS

Prints the seconds from the orders in memory to the lists in memory. Both products are sparse, in single precision and
in blocks that stay in the cache. SciPy's products and NumPy's partition release the interpreter's lock, so threads
share the blocks.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

NEIGHBOURS, ALPHA, BASKET_DECAY, GROUP_DECAY, GROUPS = 300, 0.7, 0.9, 0.7, 7
K, BLOCK = 10, 32


def weights(age, length):
    """The authors' grouping: as even as can be, the newest groups being the larger."""
    used = np.minimum(length, GROUPS)
    size, larger = np.divmod(length, used)
    in_larger = age < larger * (size + 1)
    group = np.where(in_larger, age // (size + 1), (age - larger) // size) + GROUPS - used
    return (BASKET_DECAY**age * GROUP_DECAY**group / ((size + in_larger) * used)).astype(np.float32)


def rank(customer, basket, item, threads):
    lengths = np.zeros(customer.max() + 1, basket.dtype)
    np.maximum.at(lengths, customer, basket)
    vectors = csr_array((weights(lengths[customer] - basket, lengths[customer]), (customer, item)))
    buyers = vectors.T.tocsr()
    half_norms = vectors.power(2).sum(axis=1) / 2
    count = len(lengths)

    def block(first):
        own = vectors[first : first + BLOCK]
        rows = np.arange(own.shape[0], dtype=np.int32)
        distances = (own @ buyers).toarray()
        np.subtract(half_norms, distances, out=distances)
        distances[rows, first + rows] = np.inf
        nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        members = np.column_stack([nearest, first + rows]).astype(np.int32)
        shares = np.full(members.shape, (ALPHA - 1) / NEIGHBOURS, np.float32)
        shares[:, -1] = -ALPHA
        starts = np.arange(0, members.size + 1, NEIGHBOURS + 1, dtype=np.int32)
        costs = csr_array((shares.ravel(), members.ravel(), starts), shape=(len(rows), count)) @ vectors
        # Only the items that some neighbour bought are ranked: each row's are packed to the left.
        sizes = np.diff(costs.indptr)
        packed = np.zeros((len(rows), max(sizes.max(), K + 1)), np.float32)
        packed[np.arange(packed.shape[1]) < sizes[:, None]] = costs.data
        best = np.argpartition(packed, K, axis=1)[:, :K]
        best = np.take_along_axis(best, np.argsort(np.take_along_axis(packed, best, 1), axis=1), 1)
        return costs.indices[costs.indptr[:-1, None] + best]

    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(block, range(0, count, BLOCK))))


def main(orders_file, lists_file, threads):
    orders = pd.read_csv(orders_file, dtype={"customer_id": "category", "item_id": "category"})
    customer, item = (orders[name].cat.codes.to_numpy(np.int32) for name in ("customer_id", "item_id"))
    started = time.perf_counter()
    lists = rank(customer, orders["order_id"].to_numpy(np.int32), item, int(threads))
    print(json.dumps({"seconds": time.perf_counter() - started}))
    customers, items = (orders[name].cat.categories for name in ("customer_id", "item_id"))
    pd.DataFrame({"customer_id": customers.repeat(K), "item_id": items[lists.ravel()]}).to_csv(lists_file, index=False)


main(*sys.argv[1:])
