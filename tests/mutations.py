"""A Hypothesis strategy that spoils one place in a document."""

import copy

from hypothesis import strategies as st

JUNK = st.sampled_from(
    [
        None,
        True,
        False,
        -1,
        0,
        1,
        2,
        7,
        60,
        255,
        1000,
        2**31,
        10**30,
        0.5,
        float("inf"),
        "",
        "x",
        "a\nb",
        "é",
        [],
        [0],
        [[]],
        ["x"],
        {},
        {"x": 1},
    ]
)


@st.composite
def mutations(draw, document):
    """`document` with one value replaced, removed, doubled or renamed."""
    result = holder = copy.deepcopy(document)
    while True:
        keys = list(holder) if isinstance(holder, dict) else list(range(len(holder)))
        key = draw(st.sampled_from(keys))
        if not (isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 4))):
            break
        holder = holder[key]
    how = draw(st.sampled_from(["junk", "junk", "junk", "remove", "sibling", "double"]))
    if how == "junk":
        holder[key] = copy.deepcopy(draw(JUNK))
    elif how == "remove":
        del holder[key]
    elif how == "sibling":
        holder[key] = holder[draw(st.sampled_from(keys))]
    elif isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder[f"{key}2"] = holder[key]
    return result
