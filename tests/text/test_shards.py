import numpy as np
import pytest

from fastvec import Corpus
from fastvec._base.facade import inner
from fastvec.text.shards import deal_files, deal_stream


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " "])
def test_shards_hold_each_token_once(topic_lines, write, line_end):
    path = write(line_end.join(topic_lines))
    whole = Corpus(path)
    by_file = [inner(Corpus(files)) for files in deal_files(path, 3, can_be_cut=True)]
    by_ids = [deal_stream(inner(whole), shard, 3) for shard in range(3)]
    for shards in (by_file, by_ids):
        words = [shard.vocabulary.words[word] for shard in shards for word in shard.ids]
        assert sorted(words) == sorted(" ".join(topic_lines).split())
        assert all(9000 < len(shard.ids) < 11000 for shard in shards)
        assert line_end == " " or all(set(np.diff(shard.offsets)) == {10} for shard in shards)
