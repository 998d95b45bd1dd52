"""Regression trees that are grown for their importances and never stored.

Every split is exact. A large node scans its candidates' presorted columns, in which rows outside the node
weigh nothing. A small node gathers its own ranks and sorts them, sixteen candidates at a time.
"""

import numpy as np

from regprior.data.arrays import Array
from regprior.kernels.jit import kernel
from regprior.kernels.lanes import LANES, LAST_RANK, PADDING, RANK_SHIFT, WEIGHT_SHIFT, best_cuts, order_pair
from regprior.kernels.tree_arrays import Ranks, Urns, Workspace

# Merit (decrease in squared error over the node's weight; −1 for no split), column, and the last rank before the cut.
Split = tuple[float, int, int]

_TIE = 1 + 1e-5  # among splits that differ only by rounding, the first drawn wins

# Nothing here allocates, so reference counting, which would cost more than a small node does, is off.
_entry = kernel(_nrt=False)
_step = kernel(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@_step
def _below(random: Array, limit: int) -> int:
    """A uniform integer under `limit`, from SplitMix64."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (random[0] ^ (random[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.uint32(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@_step
def _draw(urns: Urns, work: Workspace, sides: int, urn: int, node: int, count: int) -> None:
    """Take in hand the columns of `count` regulators that this node has not drawn yet."""
    first, held = urns.starts[urn], 0
    size = np.int64(urns.starts[urn + 1]) - first
    while held < count * sides:
        regulator = urns.tickets[first + _below(work.random, size)]
        work.columns[held] = regulator * sides
        work.columns[held + sides - 1] = regulator * sides + sides - 1
        held += sides * (work.drawn[regulator] != node)
        work.drawn[regulator] = node


@_step
def _scan_columns(ranks: Ranks, work: Workspace, width: int, total: float) -> Split:
    best, best_column, best_cut = -1.0, 0, 0
    whole, bar = np.float32(total), np.float32(-1)
    for column in work.columns[:width]:
        start, stop = ranks.column_starts[column], ranks.column_starts[column + 1]
        rows, order = ranks.column_rows[start:stop], ranks.column_ranks[start:stop]
        response = weight = np.float32(0)
        for entry in range(len(rows)):
            response += work.active[rows[entry], 0]
            weight += work.active[rows[entry], 1]
            balance = weight * (whole - weight)
            if response * response > bar * balance:
                if weight == whole:
                    break
                if entry + 1 == len(rows) or order[entry] != order[entry + 1]:
                    best, best_column, best_cut = response * response / balance, column, order[entry]
                    bar = np.float32(best * _TIE)
    return best, best_column, best_cut


@_step
def _sort_lanes(keys: Array, count: int) -> None:
    """Batcher's merge exchange: its comparisons do not depend on the data, so all lanes share them."""
    top = 1
    while 2 * top < count:
        top *= 2
    bit = top
    while bit:
        span, offset, distance = top, 0, bit
        while True:
            pair, position = 0, offset
            while position + distance < count:
                order_pair(keys, position, position + distance)
                pair += 1
                position = pair + (pair & -bit) + offset
            if span == bit:
                break
            span, offset, distance = span >> 1, bit, span - bit
        bit >>= 1


@_step
def _gather_sparse(ranks: Ranks, work: Workspace, rows: Array, width: int) -> None:
    for slot in range(width):
        work.slots[work.columns[slot]] = slot
    for index in range(len(rows)):
        start, stop = ranks.row_starts[rows[index]], ranks.row_starts[rows[index] + 1]
        columns = ranks.row_columns[start:stop]
        for entry in range(len(columns)):
            slot = work.slots[columns[entry]]
            if slot >= 0:
                key = np.int64(ranks.row_ranks[start + entry]) << RANK_SHIFT | work.payloads[index]
                work.keys[slot // LANES, work.filled[slot], slot % LANES] = key
                work.filled[slot] += 1
    for slot in range(width):
        work.slots[work.columns[slot]] = -1


@_step
def _sort_node(ranks: Ranks, work: Workspace, rows: Array, width: int, total: float) -> Split:
    best, best_column, best_cut = -1.0, 0, 0
    if not ranks.table.size:
        _gather_sparse(ranks, work, rows, width)
    for group in range((width + LANES - 1) // LANES):
        keys, columns, filled = work.keys[group], work.columns[group * LANES :], work.filled[group * LANES :]
        count = 0
        if ranks.table.size:
            count = len(rows)
            for index in range(count):
                row, payload = ranks.table[rows[index]], work.payloads[index]
                for lane in range(LANES):
                    keys[index, lane] = np.int64(row[columns[lane]]) << RANK_SHIFT | payload
        else:
            for lane in range(LANES):
                count = max(count, np.int64(filled[lane]))
            for index in range(count):
                for lane in range(LANES):
                    keys[index, lane] = keys[index, lane] if index < filled[lane] else PADDING
        for lane in range(LANES):
            keys[count, lane], filled[lane] = PADDING, 0
        _sort_lanes(keys, count)
        best_cuts(keys, count, np.float32(total), work.merits, work.cuts)
        for lane in range(min(LANES, width - group * LANES)):
            if work.merits[lane] > max(best * _TIE, -1.0):
                best, best_column, best_cut = work.merits[lane], columns[lane], work.cuts[lane]
    return best, best_column, best_cut


@_step
def _rank(ranks: Ranks, row: int, column: int) -> int:
    if ranks.table.size:
        return ranks.table[row, column]
    entry, count = (
        np.int64(ranks.row_starts[row]),
        np.int64(ranks.row_starts[row + 1] - ranks.row_starts[row]),
    )
    while count > 1:
        half = count >> 1
        entry += half * (ranks.row_columns[np.uint32(entry + half)] <= column)
        count -= half
    return ranks.row_ranks[entry] if count and ranks.row_columns[entry] == column else np.uint32(LAST_RANK)


@_step
def _partition(ranks: Ranks, work: Workspace, rows: Array, column: int, cut: int) -> int:
    """Move the rows that rank at or before the cut to the front, and count them."""
    first = entry = np.int64(ranks.column_starts[column])
    large = len(rows) > work.small
    while large and entry < ranks.column_starts[column + 1] and ranks.column_ranks[entry] <= cut:
        work.marked[ranks.column_rows[entry]] = 1
        entry += 1
    front = 0
    for index in range(len(rows)):
        row = rows[index]
        rows[np.uint32(front)] = work.spare[np.uint32(index - front)] = row
        front += work.marked[row] if large else _rank(ranks, row, column) <= cut
    for index in range(len(rows) - front):
        rows[np.uint32(front + index)] = work.spare[index]
    for row in ranks.column_rows[first:entry]:
        work.marked[row] = 0
    return front


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _grow(ranks: Ranks, urns: Urns, work: Workspace, y: Array, count: int, depth: int, gains: Array) -> None:
    """Grow a tree on the first `count` of `work.rows`, adding each decrease in squared error to `gains`."""
    work.drawn[:] = 0
    work.pending[0, 0], work.pending[0, 1], work.pending[0, 2] = 0, count, 0
    waiting, node = 1, 0
    while waiting:
        waiting, node = waiting - 1, node + 1
        start, stop, level = work.pending[waiting, 0], work.pending[waiting, 1], work.pending[waiting, 2]
        rows = work.rows[start:stop]
        total, response, varies = 0, 0.0, False
        for row in rows:
            total += work.weights[row]
            response += work.weights[row] * y[row]
            varies |= y[row] != y[rows[0]]
        mean = response / total
        merit, column, cut = -1.0, 0, 0
        if varies and level < depth and total > 1:
            large = len(rows) > work.small
            for index in range(len(rows)):
                weight = work.weights[rows[index]]
                centred = np.float32(weight * (y[rows[index]] - mean))
                if large:
                    work.active[rows[index], 0], work.active[rows[index], 1] = centred, weight
                else:
                    work.payloads[index] = np.int64(weight) << WEIGHT_SHIFT | centred.view(np.uint32)
            urn = _below(work.random, len(urns.starts) - 1)
            # Two rows are parted equally well by any regulator that tells them apart.
            batch = 1 if len(rows) == 2 and ranks.table.size else urns.candidates
            undrawn = urns.regulators
            while merit < 0 and undrawn:  # draw again only if every candidate was constant here
                batch = min(batch, undrawn)
                undrawn -= batch
                _draw(urns, work, ranks.sides, urn, node, batch)
                if large:
                    merit, column, cut = _scan_columns(ranks, work, batch * ranks.sides, total)
                else:
                    merit, column, cut = _sort_node(ranks, work, rows, batch * ranks.sides, total)
            if large:
                for row in rows:
                    work.active[row, 0] = work.active[row, 1] = 0
        if merit < 0:
            for row in rows:
                work.fitted[row] = mean
            continue
        gains[column // ranks.sides] += merit * total
        middle = start + _partition(ranks, work, rows, column, cut)
        work.pending[waiting, 0], work.pending[waiting, 1], work.pending[waiting, 2] = middle, stop, level + 1
        waiting += 1
        work.pending[waiting, 0], work.pending[waiting, 1], work.pending[waiting, 2] = (
            start,
            middle,
            level + 1,
        )
        waiting += 1


@_entry
def grow_forest(ranks: Ranks, urns: Urns, work: Workspace, y: Array, trees: int, gains: Array) -> None:
    """Add to `gains` each regulator's decrease in squared error over unpruned trees on bootstrap samples."""
    for _ in range(trees):
        work.weights[:] = 0
        for _ in range(len(y)):
            work.weights[_below(work.random, len(y))] += 1
        count = np.int64(0)
        for row in range(len(y)):
            work.rows[count] = row
            count += work.weights[row] > 0
        _grow(ranks, urns, work, y, count, len(y), gains)


@_entry
def grow_boosted(
    ranks: Ranks,
    urns: Urns,
    work: Workspace,
    residuals: Array,
    trees: int,
    depth: int,
    rate: float,
    left_out: int,
    window: Array,
    gains: Array,
) -> int:
    """Boost, updating `residuals` and adding to `gains`; returns the number of trees.

    Each tree is judged on its own `left_out` rows. Boosting ends early once the last `len(window)` trees
    have together made theirs worse.
    """
    count = len(residuals)
    for tree in range(trees):
        for row in range(count):
            work.rows[row], work.weights[row] = row, 1
        for last in range(count - left_out, count):  # Floyd's sampling without replacement
            row = _below(work.random, last + 1)
            work.weights[row if work.weights[row] else last] = 0
        _grow(ranks, urns, work, residuals, count, depth, gains)
        improvement = 0.0
        for row in range(count):
            step = rate * work.fitted[row]
            improvement += (work.weights[row] == 0) * step * (2 * residuals[row] - step)
            residuals[row] -= step
        if len(window):
            window[tree % len(window)] = improvement
            recent = 0.0
            for value in window:
                recent += value
            if tree + 1 >= len(window) and recent <= 0:
                return tree + 1
    return trees
