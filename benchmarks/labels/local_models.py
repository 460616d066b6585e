"""Models from Hugging Face, on one CPU thread. Only this file needs PyTorch."""

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

torch.set_num_threads(1)
_BATCH = 16


class LocalModel:
    def __init__(self, name: str, dtype: str) -> None:
        self.chat = not AutoConfig.from_pretrained(name).is_encoder_decoder
        self.tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left" if self.chat else "right")
        kind = AutoModelForCausalLM if self.chat else AutoModelForSeq2SeqLM
        self.model = kind.from_pretrained(name, dtype=getattr(torch, dtype)).eval()

    @torch.inference_mode()
    def choose(self, prompts: list[str], answers: tuple[str, ...]) -> list[list[float]]:
        """For each prompt, the probability that it continues with each answer's first token, in either case."""
        space = " " if self.chat else ""
        starts = [{self._tokens(space + form)[0] for form in (answer, answer.capitalize())} for answer in answers]
        if sum(map(len, starts)) != len(set().union(*starts)):
            raise ValueError(f"this model starts two of {answers} with the same token; run it behind an endpoint")
        logits = self._continued(prompts) if self.chat else torch.stack([self._decoded(each) for each in prompts])
        return [[chances[list(tokens)].sum().item() for tokens in starts] for chances in logits.float().softmax(-1)]

    @torch.inference_mode()
    def write(self, prompts: list[str]) -> list[str]:
        """Greedy replies."""
        replies = []
        for start in range(0, len(prompts), _BATCH):
            texts = [self._framed(prompt) for prompt in prompts[start : start + _BATCH]]
            batch = self.tokenizer(texts, return_tensors="pt", padding=True, add_special_tokens=not self.chat)
            out = self.model.generate(**batch, max_new_tokens=48, do_sample=False)
            replies += self.tokenizer.batch_decode(
                out[:, batch.input_ids.shape[1] if self.chat else 0 :], skip_special_tokens=True
            )
        return replies

    def _tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def _framed(self, prompt: str) -> str:
        if not self.chat:
            return prompt
        turns = [{"role": "user", "content": prompt}]
        return self.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)

    def _decoded(self, prompt: str) -> torch.Tensor:
        start = torch.tensor([[self.model.config.decoder_start_token_id]])
        return self.model(**self.tokenizer(prompt, return_tensors="pt"), decoder_input_ids=start).logits[0, -1]

    def _continued(self, prompts: list[str]) -> torch.Tensor:
        """One pass for all: prompts share the tokens that they start with, and each token sees only its own prompt."""
        nodes: dict[tuple[int, ...], int] = {}
        paths = [
            [nodes.setdefault(tuple(tokens[: end + 1]), len(nodes)) for end in range(len(tokens))]
            for tokens in map(self._tokens, prompts)
        ]
        sees = torch.zeros(len(nodes), len(nodes), dtype=torch.bool)
        for path in map(torch.tensor, paths):
            sees[path[:, None], path] = True
        return self.model(
            torch.tensor([[start[-1] for start in nodes]]),
            attention_mask=sees.tril()[None, None],
            position_ids=torch.tensor([[len(start) - 1 for start in nodes]]),
            logits_to_keep=torch.tensor([path[-1] for path in paths]),
            use_cache=False,
        ).logits[0]


class Entailment:
    """A natural-language-inference model, as a judge that shares nothing with our hedge detector."""

    def __init__(self, name: str, dtype: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSequenceClassification.from_pretrained(name, dtype=getattr(torch, dtype)).eval()

    @torch.inference_mode()
    def __call__(self, text: str, statement: str) -> bool:
        best = self.model(**self.tokenizer(text, statement, return_tensors="pt")).logits[0].argmax().item()
        return self.model.config.id2label[best].lower() == "entailment"
