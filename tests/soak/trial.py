"""The soak from start to verdict. The seed fixes every choice, though not how they interleave."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed

from django.db import connections

from fdeledger import postgres
from fdeledger.engagement.record import decode
from tests.service.support import store_toy

from . import audit
from .load import Auditor, Client, Failed, Participant
from .parts import Clock, Command, OutOfTime, Postgres, query

PARTS = ("web", "worker", "sealer", "postgres")


class Killing:
    """Each part is sure of an eighth of the kills. The rest go to those that come back soonest."""

    def __init__(self, kills, life, players, clock):
        self._wanted, self._life, self._players, self._clock = kills, life, players, clock
        self._sure, self._lock = kills // 8, threading.Lock()
        self.done = dict.fromkeys(PARTS, 0)

    def progress(self):
        """Late in the soak's time the killing ends early, so that there is still an audit."""
        return 1 if self._clock.late else sum(self.done.values()) / self._wanted

    def _is_due(self, part):
        taken = sum(max(done, self._sure) for done in self.done.values())
        return self.progress() < 1 and (self.done[part.name] < self._sure or taken < self._wanted)

    def _replies(self):
        return sum(player.client.replies for player in self._players)

    def _let_work(self, replies):
        """Not for some seconds: a slow machine would spend them all on starting processes."""
        enough, players = self._replies() + replies, self._players
        self._clock.until(lambda: self._replies() >= enough or all(p.finished for p in players))

    def pursue(self, part, rng):
        """Each part has its own killer, so deaths overlap, and some come during another's start."""
        while self._is_due(part):
            self._clock.until(part.ready)
            self._let_work(rng.randrange(self._life))
            self._clock.sleep(rng.random())
            with self._lock:
                if self._is_due(part) and part.ready() and part.kill(rng):
                    self.done[part.name] += 1
                    if sum(self.done.values()) % 20 == 0:
                        print(f"{self._clock.elapsed:4.0f} s  kills: {self.done}", flush=True)


def _together(jobs, clock):
    """Run (function, arguments) on a thread each. The first failure stops them all."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        try:
            for job in as_completed([pool.submit(*job) for job in jobs]):
                job.result()
        except BaseException:
            clock.expire()
            raise


def _summarise(clock, killing, commands, players, auditor):
    clients = [auditor.client, *(player.client for player in players)]
    acts = Counter(act[0] for one in players for done in one.runs.values() for act in done.acts)
    events = dict(query("SELECT type, count(*) FROM ledger_event GROUP BY type"))
    print(f"{sum(killing.done.values())} kills in {clock.elapsed:.0f} s: {killing.done}")
    print(f"Ended by themselves: { {one.name: one.own_exits for one in commands} }")
    print(f"{acts.total()} acts acknowledged: {dict(acts)}")
    print(f"Retries: {dict(sum((client.retries for client in clients), Counter()))}")
    print(f"{sum(events.values())} events, of which {events['run.scored.v1']} scores")
    faults = query("SELECT body, link FROM ledger_event WHERE type = 'run.faulted.v1'")
    print(f"Recorded faults: {dict(Counter(decode(*row).event.stage for row in faults))}")


def soak(home, seed, kills, life, participants, runs, seconds):
    """Gives the problems found."""
    store_toy()
    clock, database = Clock(seconds), Postgres()
    commands = web, *_ = [
        Command("web", ["serve", "--port", "0", "--web-only"], home, r"Serving at \S+:(\d+)/"),
        Command("worker", ["worker", "--concurrency", "2"], home, "The worker is ready"),
        Command("sealer", ["sealer"], home, "The sealer is ready"),
    ]

    def rng(name):
        return random.Random(f"{seed} {name}")

    auditor = Auditor(Client("auditor", "auditor", web, clock), clock)
    names = [f"vendor-{number}" for number in range(participants)]
    players = [Participant(Client("participant", n, web, clock), rng(n), clock) for n in names]
    killing = Killing(kills, life, players, clock)
    connections.close_all()

    def all_up():
        # A part that ends by itself after its last kill still has to be started again.
        return not [one for one in commands if not one.ready()]

    def tend():
        clock.until(lambda: all_up() and killing.progress() == 1 and auditor.finished)

    def all_sealed():
        return all_up() and query("SELECT FROM ledger_outbox WHERE consumer = 'seal'") == []

    try:
        campaign = auditor.register(runs, [f'name = "{n}"\nkind = "remote"' for n in names])
        jobs = [(killing.pursue, part, rng(part.name)) for part in (*commands, database)]
        jobs += [(player.play, campaign, runs, killing.progress) for player in players]
        _together([*jobs, (auditor.keep_workers_busy, killing.progress), (tend,)], clock)
        auditor.await_close(campaign)
        clock.until(all_sealed)
    except Failed as failure:
        return [str(failure)]
    except OutOfTime:
        return [f"The work was not finished after {seconds} s. Kills: {killing.done}"]
    finally:
        for command in commands:
            command.stop()
    _summarise(clock, killing, commands, players, auditor)
    problems = [
        *(problem for player in players for problem in audit.acknowledged_once(player.runs)),
        *audit.scored_once(auditor.campaigns),
        *audit.verifies(database.checkpoints, home),
    ]
    if (done := sum(killing.done.values())) < kills:
        problems.append(f"There was time for only {done} of the {kills} kills. Raise --seconds.")
    postgres.stop()
    return [*problems, *audit.nothing_left()]
