"""The model under test: a local one, or one behind an OpenAI-compatible endpoint."""

import argparse
import os
import re

from prov_memory import ChatEndpoint


class EndpointModel:
    def __init__(self, url: str, name: str) -> None:
        self.ask = ChatEndpoint(url, name, api_key=os.environ.get("OPENAI_API_KEY"))

    def choose(self, prompts: list[str], answers: tuple[str, ...]) -> list[list[float]]:
        return [self._named(prompt, answers) for prompt in prompts]

    def _named(self, prompt: str, answers: tuple[str, ...]) -> list[float]:
        """1 for the answer that the reply's last line names. All 0 if it names none, or several."""
        reply = self.ask(f"Complete the last answer with one word, and say nothing else.\n\n{prompt}")
        words = re.findall(r"\w+", reply.strip().rpartition("\n")[2].casefold())
        named = [float(answer.casefold() in words) for answer in answers]
        return named if sum(named) == 1 else [0.0] * len(answers)

    def write(self, prompts: list[str]) -> list[str]:
        return [self.ask(prompt) for prompt in prompts]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a Hugging Face name, or with --endpoint the server's name for it")
    parser.add_argument("--endpoint", metavar="URL", help="an OpenAI-compatible API; $OPENAI_API_KEY is sent if set")
    parser.add_argument("--dtype", default="bfloat16", choices=["bfloat16", "float32"], help="for local models")
    parser.add_argument("--seed", type=int, default=0)


def model(options: argparse.Namespace):
    if options.endpoint:
        return EndpointModel(options.endpoint, options.model)
    from local_models import LocalModel

    return LocalModel(options.model, options.dtype)
