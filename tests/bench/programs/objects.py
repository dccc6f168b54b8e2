"""Builds, serialises and parses small records, as a web service would."""
import json
import sys


def record(number: int) -> dict[str, object]:
    return {"id": number, "name": f"user-{number}", "tags": [str(number % k) for k in (7, 11, 13)]}


def main() -> None:
    total = 0
    for batch in range(int(sys.argv[1])):
        records = [record(batch * 1000 + i) for i in range(1000)]
        total += len(json.loads(json.dumps(records)))
    print(total)


main()
