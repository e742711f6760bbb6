"""The basis of design: loads, limits and unit rates, all of which a user may override."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from peira.errors import PeiraError, suggest

_Amount = Annotated[float, Field(ge=0, le=1e6)]
_Positive = Annotated[float, Field(ge=1e-3, le=1e6)]
_Share = Annotated[float, Field(ge=1e-3, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Loads(_Table):
    """Eurocode Load Model 1 and the factors that combine it with the dead load."""

    surfacing: _Amount = 2.5  # kN/m²
    first_lane: _Amount = 9.0  # kN/m², on one 3 m notional lane
    other_lanes: _Amount = 2.5  # kN/m²
    footway: _Amount = 3.0  # kN/m²
    tandem: _Amount = 1200.0  # kN, all the tandems as one point load
    frequent_uniform: _Amount = 0.4
    frequent_tandem: _Amount = 0.75
    ultimate: _Positive = 1.35
    dead_adverse: _Positive = 1.05  # for uplift
    dead_favourable: _Positive = 0.95
    eccentricity: _Positive = 1.2  # on the stays' live forces


class Limits(_Table):
    """What each check allows."""

    stay_stress: _Share = 0.45  # of GUTS
    stay_range: _Positive = 200.0  # MPa
    slack: _Share = 0.10  # of GUTS, the least
    deck_steel: _Positive = 260.0  # MPa
    deck_compression: _Positive = 22.5
    slab_tension: _Positive = 4.0
    box_tension: _Positive = 8.0
    pylon_compression: _Positive = 22.5
    pylon_tension: _Positive = 4.0
    deflection: _Positive = 400.0  # the span over this
    buckling: Annotated[float, Field(ge=1.1, le=1e6)] = 4.0
    flutter: _Positive = 1.5  # times the mean wind


class Rates(_Table):
    """Prices in euros. They serve to rank designs, and are no estimate."""

    girder_steel: _Amount = 4000.0  # per t
    box_steel: _Amount = 6000.0
    stays: _Amount = 9000.0
    deck_concrete: _Amount = 1300.0  # per m³
    pylon_concrete: _Positive = 1500.0
    a_pylon: _Positive = 1.2  # times the price of an H-pylon's concrete
    finishes: _Amount = 250.0  # per m²
    foundations: _Amount = 40.0  # per kN of weight and uplift


class Basis(_Table):
    """Everything a design is judged by, apart from its site."""

    loads: Loads = Loads()
    limits: Limits = Limits()
    rates: Rates = Rates()

    @property
    def overrides(self) -> dict[str, dict[str, float]]:
        """The values that differ from the customary ones, by table."""
        return self.model_dump(exclude_defaults=True)

    def __str__(self) -> str:
        tables = self.overrides.items()
        return ", ".join(f"{t}.{name} = {v:g}" for t, table in tables for name, v in table.items())


CUSTOMARY = Basis()


def read_basis(tables: Mapping[str, Any]) -> Basis:
    """The customary basis, with the values under `loads`, `limits` and `rates` overridden."""
    try:
        return Basis.model_validate(tables)
    except ValidationError as error:
        fault = error.errors()[0]
    *table, name = map(str, fault["loc"])
    if fault["type"] == "extra_forbidden":
        known = type(getattr(CUSTOMARY, table[0]) if table else CUSTOMARY).model_fields
        remedy = f"is not known. {suggest(name, known)}"
    elif table:
        remedy = f"is {str(fault['input'])[:40]}, but {fault['msg'].replace('Input', 'it')}."
    else:
        remedy = f"must be a table of values under [{name}]."
    raise PeiraError(f"{'.'.join([*table, name])} {remedy}")
