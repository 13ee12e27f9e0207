"""Runs the recipes of docs/store.md to back up, verify and restore, on records with each kind of damage."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from checks import calls
from checks.instances import PROBLEMS, Instance
from checks.load import outcome
from checks.server import BINARY, PATIENCE, ROOT, Server

MANUAL = (ROOT / "docs/store.md").read_text()
# What the manual's block has before its first recipe.
[SETUP] = re.findall(r"^```sh\n(.*?)^# Back up", MANUAL, re.MULTILINE | re.DOTALL)
Damage = Callable[[Path], None]


def truncate(record: Path) -> None:
    os.truncate(record, record.stat().st_size - 8)


def empty(record: Path) -> None:
    os.truncate(record, 0)


def change_one_byte(record: Path) -> None:
    """As a failing disk does it, with no change to the size or the time."""
    before = record.stat()
    content = bytearray(record.read_bytes())
    content[-8] ^= 1
    record.write_bytes(content)
    os.utime(record, ns=(before.st_atime_ns, before.st_mtime_ns))


def records(store: Path) -> dict[Path, tuple[bytes, int]]:
    """The content and the time of each."""
    files = store.glob("v1/*/*")
    return {file.relative_to(store): (file.read_bytes(), int(file.stat().st_mtime)) for file in files}


class Site:
    """A store with an old instance of each problem, and its backup."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.store = folder / "solverd-data"
        self.backup = folder / "backup"
        (folder / "deploy").symlink_to(ROOT / "deploy")
        (folder / "solverd").symlink_to(BINARY.resolve())
        with Server(store=self.store) as server:
            self.instances = [calls.store(server, Instance(problem, 100)) for problem in PROBLEMS]
        for record in records(self.store):
            os.utime(self.store / record, (10**9, 10**9))
        self.original = records(self.store)
        self.records = sorted(self.original)
        assert self.run("Back up").returncode == 0
        assert records(self.backup) == self.original

    def run(self, title: str) -> subprocess.CompletedProcess[str]:
        """Runs the line that follows this comment in the manual."""
        [recipe] = re.findall(rf"^# {title}\b.*\n(.*)", MANUAL, re.MULTILINE)
        command = ["bash", "-c", SETUP + recipe.replace("/backup/solverd", str(self.backup))]
        env = {"PATH": f"{self._folder}:{os.environ['PATH']}"}
        return subprocess.run(
            command, cwd=self._folder, env=env, capture_output=True, text=True, check=False, timeout=PATIENCE
        )


def check_a_damaged_store_spares_the_backup_and_is_restored(site: Site, damage: Damage) -> None:
    for record in site.records:
        damage(site.store / record)
    backup = site.run("Back up")
    assert backup.returncode != 0 and all(record.name in backup.stderr for record in site.records), backup
    assert records(site.backup) == site.original
    assert site.run("Verify").returncode == 0

    with Server(store=site.store) as server:
        for stored in site.instances:
            assert outcome(stored.batch(10).send(server)) == "corrupt"
        assert site.run("Restore").returncode == 0
        for stored in site.instances:
            stored.must_answer(server)
    assert records(site.store) == site.original


def check_a_damaged_backup_spares_the_store_and_is_mended(site: Site, damage: Damage) -> None:
    damaged, *others = site.records
    damage(site.backup / damaged)
    verify = site.run("Verify")
    assert verify.returncode != 0 and damaged.name in verify.stderr, verify
    assert verify.stdout.split() == list(map(str, others)), verify
    site.run("Restore")
    assert records(site.store) == site.original
    assert site.run("Back up").returncode == 0
    assert records(site.backup) == site.original


def check_an_emptied_store_is_restored_with_no_restart(site: Site) -> None:
    with Server(store=site.store) as server:
        shutil.rmtree(site.store / "v1")
        assert site.run("Restore").returncode == 0
        assert records(site.store) == site.original
        for stored in site.instances:
            stored.must_answer(server)
            calls.create(stored.instance).must_succeed(server)


def check_the_latest_post_keeps_its_time(site: Site) -> None:
    """With an older time, an instance would expire too soon."""
    with Server(store=site.store) as server:
        calls.create(site.instances[0].instance).must_succeed(server)
    renewed = records(site.store)
    assert renewed != site.original
    for recipe in ("Restore", "Back up"):
        assert site.run(recipe).returncode == 0
    assert records(site.store) == records(site.backup) == renewed


def main() -> None:
    for damage in (truncate, empty, change_one_byte):
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Path(folder))
            check_a_damaged_store_spares_the_backup_and_is_restored(site, damage)
            check_a_damaged_backup_spares_the_store_and_is_mended(site, damage)
        print(f"the recipes withstand {damage.__name__}")
    for check in (check_an_emptied_store_is_restored_with_no_restart, check_the_latest_post_keeps_its_time):
        with tempfile.TemporaryDirectory() as folder:
            check(Site(Path(folder)))
        print(f"{check.__name__} passed")


if __name__ == "__main__":
    main()
