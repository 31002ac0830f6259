import os

import pytest

from docsort.workers.cpus import usable_cpus

OLD = {"cpu,cpuacct/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        (
            "0::/office/sort.service",
            {"office/cpu.max": "50000 100000", "office/sort.service/cpu.max": "max 9"},
            1,
        ),
        ("5:memory:/box/1\n4:cpu,cpuacct:/box/1", OLD | {"cpu,cpuacct/cpu.cfs_quota_us": "400000\n"}, 4),
        ("4:cpu,cpuacct:/", OLD | {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}, 64),
    ],
)
def test_workers_follow_the_quota(tmp_path, monkeypatch, groups, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert usable_cpus(tmp_path) == 64
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{k}": files[k] for k in files}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cpus(tmp_path) == expected
