"""The Python listings of the manual, and seeded data under the names that they use."""

import re

import pandas as pd
from samples import ROOT, people, trials


def listings(page: str) -> list[str]:
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def usual_names() -> dict[str, object]:
    data, others = people(200), people(100, seed=1)
    pairs, is_genuine = trials(data)
    return {
        "embeddings": data.rows,
        "identities": data.identities,
        "labels": pd.DataFrame({"identity": data.identities, "sex": data.groups, "video": data.sessions}),
        "new_embeddings": others.rows,
        "new_identities": others.identities,
        "pairs": pairs,
        "is_genuine": is_genuine,
    }
