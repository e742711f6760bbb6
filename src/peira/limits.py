"""The largest inputs peira takes. Each is far above real use; docs/limits.md lists them."""

from peira.errors import PeiraError

FACTORS = 500
RESPONSES = 200
LEVELS = 100_000
RUNS = 1_000_000
BATCH = 10_000
PROPOSALS = 1_000
CONSTRAINTS = 200
CONSTRAINT_CHARACTERS = 2_000
STUDY_FILE_BYTES = 4 * 2**20
TABLE_BYTES = 2**30
TABLE_COLUMNS = 5_000
TABLE_CELLS = 100_000_000
TABLE_ROWS = 20_000_000
TABLE_LINE_CHARACTERS = 8 * 2**20
WORKBOOK_CELLS = 25_000_000
TEMPLATE_BYTES = 64 * 2**20
SOLVER_OUTPUT_BYTES = 256 * 2**20
HIERARCHY_BYTES = 4 * 2**30
ORDERING_PAIRS = 10**10  # rows in a table times rows to choose from it
CONCEPT_COUNTS = 2_000_000_000  # rows times counted levels: 8 GB in a concept hierarchy
TRAVELLING_BYTES = 256 * 2**20
RETRIES = 20
WORKERS = 10_000
BRIDGE_FILE_BYTES = 16 * 2**20
BRIDGE_DESIGNS = 1_000  # in one file
BRIDGE_EXAMPLES = 50_000  # in one knowledge file


def within(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` (a plural, such as "factors") when it is past the limit."""
    if count > limit:
        raise PeiraError(f"Too many {what}: {count:,}, and peira takes at most {limit:,}.")
