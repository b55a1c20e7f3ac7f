import threading

import pytest

from typica.threads import cpu_quota, parallel_map, thread_count, use_threads


def test_answers_keep_their_order_and_nested_work_is_serial():
    with use_threads(3):
        assert parallel_map(lambda item: (item, thread_count()), range(50)) == [(i, 1) for i in range(50)]


def test_as_many_threads_work_at_once_as_were_asked_for():
    meeting = threading.Barrier(3, timeout=30)
    with use_threads(3):
        assert sorted(parallel_map(lambda _: meeting.wait(), range(3))) == [0, 1, 2]


def test_the_earliest_failure_is_raised():
    with use_threads(4), pytest.raises(KeyError, match=r"^7$"):
        parallel_map(dict.fromkeys(range(7)).__getitem__, range(50))


def test_a_limit_ends_with_its_block_and_overrides_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with use_threads(5), use_threads(None):
        assert thread_count() == 5
    assert thread_count() == 1


@pytest.mark.parametrize(
    ("membership", "files", "quota"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("4:cpu,cpuacct:/gone", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_a_containers_quota_is_read(tmp_path, membership, files, quota):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": membership}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(tmp_path) == quota
