"""The model test: random changes by processes that fork and get killed, against a dictionary.

Each writer owns some ids, in a namespace that it shares with others. Again and again it forks a
child to make changes, and kills it. The store must then hold every change that the child
acknowledged, and all or none of the one that it was making.
"""

import multiprocessing
import os
import random
import signal
import time
import traceback
from collections import Counter
from pathlib import Path

from support.churn import merge_often
from support.stores import is_postgres, quiet

import tagwell
from tagwell_engine.store.databases.postgres_session import PostgresSession
from tagwell_engine.store.databases.sqlite_session import SqliteSession

FORK = multiprocessing.get_context("fork")
IDS_PER_WRITER = 6
WRITERS_PER_NAMESPACE = 4
ACTIONS = {"add": 5, "add_many": 2, "delete": 2, "purge": 1, "retag": 0.5}


def run(location, *, seed, writers, kills):
    """Raises if anything is lost. Returns how many of each thing were done."""
    # The writers inherit the loaded plugins, which makes each fork cheap.
    with quiet(location, namespace="warm-up") as memory:
        memory.add_many(random_content(random.Random(seed + n)) for n in range(20))
        memory.search("token", where=["owner:w"], about="May 2027", exact=True)
        memory.retag(force=True)
        memory.store.erase("warm-up")
    shares = [len(range(number, kills, writers)) for number in range(writers)]
    pipes = [FORK.Pipe(duplex=False) for _ in shares]
    processes = [
        FORK.Process(target=_report, args=(Writer(location, seed, number), share, pipe[1]))
        for number, (share, pipe) in enumerate(zip(shares, pipes, strict=True))
    ]
    for process in processes:
        process.start()
    for _, sending in pipes:
        sending.close()
    reports = [receiving.recv() for receiving, _ in pipes]
    for process in processes:
        process.join()
    failures = [report for report in reports if isinstance(report, str)]
    assert not failures, failures[0]
    for writer in reports:
        with writer.open() as memory:
            assert writer.read(memory) == writer.model
    with quiet(location) as memory:
        assert memory.check(all_namespaces=True).problems == []
    if not is_postgres(location):
        stored = Path(location).read_bytes()
        assert [text for each in reports for text in each.purged if text.encode() in stored] == []
    return sum((writer.counts for writer in reports), Counter())


def _report(writer, kills, pipe):
    merge_often()
    try:
        writer.run(kills)
        pipe.send(writer)
    except Exception:
        pipe.send(traceback.format_exc())


class Writer:
    def __init__(self, location, seed, number):
        self.location = location
        self.name = f"w{number}"
        self.namespace = f"n{number // WRITERS_PER_NAMESPACE}"
        self.chance = random.Random(f"{seed} {number}")
        self.ids = [f"{self.name}k{n}" for n in range(IDS_PER_WRITER)]
        self.model = {}
        """Each id's contents, oldest first, with None for a deletion."""
        self.purged = []
        self.counts = Counter()

    def open(self):
        return quiet(self.location, namespace=self.namespace, lock_timeout=3600)

    def run(self, kills):
        memory = self.open()
        for _ in range(kills):
            changes = [self.random_change() for _ in range(self.chance.randint(2, 6))]
            models = [self.model]
            for change in changes:
                models.append(applied(models[-1], *change))
            memory, done = self.fork_and_kill(memory, changes, models)
            # A COMMIT that the child sent may still be on its way. A write waits behind it.
            memory.add(f"barrier {self.counts['kills']}", id=self.name)
            self.model = self.read(memory)
            assert self.model in models[done : done + 2], (changes, done, self.model)
            self.verify_search(memory, self.model)
            for (action, contents), before in zip(changes[:done], models, strict=False):
                self.counts[action] += 1
                if action == "purge":
                    self.purged += [
                        text for key in contents for text in before.get(key, ()) if text
                    ]
            self.counts.update(kills=1, interrupted=done < len(changes))
        memory.close()

    def random_change(self):
        (action,) = self.chance.choices(list(ACTIONS), list(ACTIONS.values()))
        keys = self.chance.sample(self.ids, 4 if action == "add_many" else 1)
        return action, {key: random_content(self.chance) for key in keys}

    def fork_and_kill(self, memory, changes, models):
        """Returns this process's open memory, and how many changes the child acknowledged."""
        inherit, reopen, by_timer = (self.chance.random() < 0.5 for _ in range(3))
        statements = None if by_timer else self.chance.randint(1, 25)
        acknowledgements, acknowledge = os.pipe()
        child = FORK.Process(
            target=self.change,
            args=(memory if inherit else None, changes, models, acknowledge, statements),
        )
        child.start()
        os.close(acknowledge)
        with open(acknowledgements, "rb", buffering=0) as pipe:  # noqa: PTH123
            done = len(pipe.read(1))
            if reopen:
                memory.close()
                memory = self.open()
            if by_timer:
                time.sleep(self.chance.expovariate(100))
                child.kill()
            child.join()
            done += len(pipe.readall())
        assert child.exitcode == -signal.SIGKILL, "the child failed; see its traceback"
        return memory, done

    def change(self, memory, changes, models, acknowledge, statements):
        memory = memory or self.open()
        for number, (action, contents) in enumerate(changes, 1):
            if statements and number == len(changes):
                die_after(statements)
            records = [
                {"id": key, "content": content, "properties": [f"owner:{self.name}"]}
                for key, content in contents.items()
            ]
            if action in ("add", "add_many"):
                memory.add_many(records)
            elif action == "retag":
                memory.retag(force=True)
            elif applied(models[number - 1], action, contents) != models[number - 1]:
                memory.delete(records[0]["id"], purge=action == "purge")
            os.write(acknowledge, b".")
        self.verify_search(memory, models[-1])
        os.kill(os.getpid(), signal.SIGKILL)

    def read(self, memory):
        found = {}
        for key in self.ids:
            try:
                versions = memory.history(key)
            except tagwell.NotFoundError:
                continue
            if versions:
                found[key] = [None if each.deleted else each.content for each in versions]
        return found

    def verify_search(self, memory, model):
        hits = memory.search("token", where=[f"owner:{self.name}"], about="May 2027", exact=True)
        live = {key: contents[-1] for key, contents in model.items() if contents[-1]}
        assert {hit.record.id: hit.record.content for hit in hits} == live


def random_content(chance):
    """Unique, and now and then longer than a page."""
    filler = "apple " * chance.choice([1, 1, 1, 30, 30, 800])
    return f"token x{chance.getrandbits(64):x} on {chance.randint(1, 3)} May 2027 {filler}"


def applied(model, action, contents):
    model = dict(model)
    for key, content in contents.items():
        if action in ("add", "add_many"):
            model[key] = [*model.get(key, ()), content]
        elif action == "delete" and model.get(key, [None])[-1]:
            model[key] = [*model[key], None]
        elif action == "purge":
            model.pop(key, None)
    return model


def die_after(statements):
    """A kill by timer mostly finds a process waiting its turn. This one lands in a transaction."""
    left = iter(range(statements))

    def counted(method):
        def call(*arguments):
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return method(*arguments)

        return call

    for session in (SqliteSession, PostgresSession):
        session.execute = counted(session.execute)
        session.execute_many = counted(session.execute_many)
