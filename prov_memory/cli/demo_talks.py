"""The conversations of the invented shop in `demo --serve`, by the day on which they took place."""


def _talk(*turns: str) -> list[dict[str, str]]:
    """Alice and the agent take turns, and the agent has the last two words."""
    return [
        {"role": "user", "name": "alice", "content": text}
        if place % 2 == 0 and place < len(turns) - 1
        else {"role": "assistant", "content": text}
        for place, text in enumerate(turns)
    ]


TALKS = {
    8: _talk(
        "We are replacing the old checkout, starting with card payments.",
        "I will read the payment settings first.",
        "Leave the basket alone for now.",
        "Understood: payments only.",
    ),
    35: _talk(
        "Why do some receipts arrive an hour late?",
        "The mail queue might be drained by a scheduled job.",
        "Bob set that up, so ask him before you touch it.",
        "I will leave the queue as it is.",
        "A second worker would probably clear the delay.",
    ),
    58: _talk(
        "Payments timed out again last night.",
        "It looks like the same hour as the last incident.",
        "Could it be DNS?",
        "DNS seems unlikely, as only database calls were slow.",
        "Write down what you know and what you are guessing.",
        "The slow calls are measured; the cause is still my guess.",
        "It may be worth an alert on the time spent waiting for the pool.",
    ),
    93: _talk(
        "Carol says that a customer was charged twice.",
        "That could be the retry that I was worried about.",
        "Idempotency keys would probably prevent it.",
    ),
    114: _talk(
        "Is anything left of the move to Dublin?",
        "The backup bucket may still be in Frankfurt.",
        "I have not checked the firewall rules.",
    ),
    135: _talk(
        "What should we fix before the sale?",
        "The rate limit is likely to be the first thing that we hit.",
        "Queueing payments might smooth the peaks.",
    ),
}
