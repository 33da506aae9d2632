"""Participants and an auditor, who retry with the same key and note what was acknowledged."""

import http.client
import itertools
import json
from collections import Counter
from contextlib import closing
from typing import NamedTuple

from fdeledger.engagement.base import digest
from tests.service.support import API, grant

PLAN = 'name = "{name}"\ntasks = ["corner_bakery/base"]\nrouter = "patterns"\nrepeats = {repeats}\n'
NOTES = "notes.txt"
MAX_ACTS = 2000  # in one run


class Failed(Exception):
    pass


class Client:
    def __init__(self, role, name, web, clock):
        self._secret = grant(role, account=name).secret
        self.name, self._web, self._clock = name, web, clock
        self._numbers = itertools.count()
        self.replies, self.retries = 0, Counter()

    def send(self, method, path, body=None, content_type="application/json"):
        """The reply, however many tries it takes. Only a crash's own symptoms are retried."""
        headers = {
            "Authorization": f"Bearer {self._secret}",
            "Idempotency-Key": f"{self.name}-{next(self._numbers)}",
            "Content-Type": content_type,
        }
        data = json.dumps(body) if isinstance(body, dict) else body
        while True:
            port = int(self._clock.until(self._web.ready)[1])
            try:
                with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as link:
                    link.request(method, API + path, data, headers)
                    response = link.getresponse()
                    status, reply = response.status, response.read()
            except (ConnectionError, http.client.HTTPException):
                self.retries["cut off"] += 1
            else:
                if status < 300:
                    self.replies += 1
                    return json.loads(reply) if reply else None
                if status != 503 and b'"code":"busy"' not in reply:
                    raise Failed(f"{method} {path} gave {status}: {reply[:300]}")
                self.retries[f"answered {status}"] += 1
            self._clock.sleep(0.5)


class Acknowledged(NamedTuple):
    """What one run's events must show, in order, and what its notes must hold."""

    acts: list
    notes: list


class Participant:
    def __init__(self, client, rng, clock):
        self.client, self._rng, self._clock = client, rng, clock
        self.runs, self.finished = {}, False

    def play(self, campaign, runs, progress):
        """Spread the runs over the kills, so that starts and gradings are hit too."""
        for until in [
            *sorted(self._rng.random() for _ in range(runs - 1)),
            self._rng.uniform(0.7, 1),
        ]:
            run = self.client.send("POST", f"campaigns/{campaign}/claim/", {})["run"]["run"]
            if run in self.runs:
                raise Failed(f"{run} was handed out twice")
            done = self.runs[run] = Acknowledged([], [])
            while progress() < until and len(done.acts) < MAX_ACTS:
                acts = [self._ask, self._wait, self._write, self._command, self._trial]
                [act] = self._rng.choices(acts, [12, 12, 12, 3, 1])
                act(f"runs/{run}/", done, len(done.acts) + 1)
                self._clock.sleep(self._rng.uniform(0, 1))
            self.client.send("POST", f"runs/{run}/submission/", {})
            done.acts.append(("submitted",))
        self.finished = True

    def _ask(self, at, done, number):
        text = f"How many loaves burn on day {number}?"
        self.client.send("POST", at + "questions/", {"to": "ben", "text": text})
        done.acts.append(("asked", digest(text.encode())))

    def _wait(self, at, done, number):
        self.client.send("POST", at + "waits/", {"hours": number / 100})
        done.acts.append(("waited", number / 100))

    def _write(self, at, done, number):
        content = self._rng.randbytes(self._rng.randrange(1, 20_000))
        self.client.send("PUT", at + "files/draft.bin", content, "application/octet-stream")
        done.acts.append(("wrote", digest(content)))

    def _command(self, at, done, number):
        """It leaves a process behind, asks from inside, and shows what earlier ones wrote."""
        text = f"Any spare loaves on day {number}?"
        script = f"sleep 600 >&- 2>&- & echo {number} >> {NOTES}; python3 bin/ask ben '{text}' >&2"
        ran = self.client.send("POST", at + "commands/", {"command": f"{script}; cat {NOTES}"})
        done.notes.append(str(number))
        done.acts.extend([("asked", digest(text.encode())), ("ran", 0)])
        if ran["stdout"].split() != done.notes:
            raise Failed(f"{at}: the notes should be {done.notes}, but the command gave {ran}")

    def _trial(self, at, done, number):
        if day := self.client.send("POST", at + "trials/", {})["day"]:
            done.acts.append(("tried", day))


class Auditor:
    def __init__(self, client, clock):
        self.client, self._clock = client, clock
        self.campaigns, self.finished = [], False

    def register(self, repeats, agents):
        plan = PLAN.format(name=f"soak {len(self.campaigns)}", repeats=repeats)
        plan += "".join(f"[[agents]]\n{agent}\n" for agent in agents)
        self.campaigns.append(
            self.client.send("POST", "campaigns/", plan, "text/plain")["campaign"]
        )
        return self.campaigns[-1]

    def await_close(self, campaign):
        while not self.client.send("GET", f"campaigns/{campaign}/")["closed"]:
            self._clock.sleep(1)

    def keep_workers_busy(self, progress):
        while progress() < 1:
            self.await_close(self.register(4, ['solution = "play"']))
        self.finished = True
