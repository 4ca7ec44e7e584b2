"""When the rows of a cluster's replicas merge."""

import numpy as np

from fastvec.engine.rounds import Schedule


def test_frequent_rows_merge_more_often_and_all_merge_at_the_end():
    schedule = Schedule({"rows": np.array([1, 1e3, 1e5, 0, *[1] * 9999])}, {}, 10**6, 2, 5000)
    due = [
        schedule.due(schedule.level(turn), owner)["rows"] for turn in range(100) for owner in (0, 1)
    ]
    merges = np.bincount(np.concatenate(due))
    assert merges[2] == schedule.n_rounds == 100 > merges[1] > merges[0] > merges[3] == 0
    assert schedule.level(99) == schedule.top > schedule.level(0)
