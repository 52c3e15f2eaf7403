"""Prints a JSON line for each type of the installed Pydantic, as the field `x` of a model.

A line has the model's schema, the values that Pydantic writes, and the probes that it refuses.
The probes are the values of all the types, and some near misses.
"""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import ipaddress
import json
import pathlib
import re
import sys
import uuid
import zoneinfo
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

import pydantic
import pydantic.networks
import pydantic.types
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

# A type's name, the type, and JSON values that it takes.
Case = tuple[str, Any, list[Any]]
T = TypeVar("T")


def uuid_of(version: int) -> str:
    return f"67e55044-10b1-{version}26f-9247-bb680e5fe0c8"


PAST, FUTURE = "2001-03-14T09:30:00Z", "2999-03-14T09:30:00.125000+01:00"
NAIVE = "2001-03-14T09:30:00"

# The types that Pydantic exports and that need no argument.
EXPORTED: dict[str, list[Any]] = {
    "StrictStr": ["", 'a "b"\n語'],
    "StrictBytes": ["abc"],
    "StrictBool": [True],
    "StrictInt": [-3],
    "StrictFloat": [1.5],
    "PositiveInt": [1],
    "NegativeInt": [-1],
    "NonNegativeInt": [0],
    "NonPositiveInt": [0],
    "PositiveFloat": [0.5],
    "NegativeFloat": [-0.5],
    "NonNegativeFloat": [0.0],
    "NonPositiveFloat": [-2.5],
    "FiniteFloat": [1e300],
    **{f"UUID{version}": [uuid_of(version)] for version in (1, 3, 4, 5, 6, 7, 8)},
    "FilePath": ["/bin/sh"],
    "DirectoryPath": ["/etc"],
    "NewPath": ["/etc/no-such-file"],
    "ImportString": ["math.cos"],
    "SecretStr": ["secret"],
    "SecretBytes": ["secret"],
    "PaymentCardNumber": ["4242424242424242"],
    "ByteSize": [1024, "1 KiB"],
    "PastDate": ["2001-03-14"],
    "FutureDate": ["2999-03-14"],
    "PastDatetime": [PAST],
    "FutureDatetime": [FUTURE],
    "AwareDatetime": [PAST, FUTURE],
    "NaiveDatetime": [NAIVE],
    "Base64Bytes": ["YWJj"],
    "Base64Str": ["YWJj"],
    "Base64UrlBytes": ["Pz8_"],
    "Base64UrlStr": ["Pz8_"],
    "Json": ['{"a":1}'],
    "JsonValue": [None, 1, {"a": [1, {"b": None}]}],
    "AnyUrl": ["https://example.com/a?b=c#d", "urn:isbn:0451450523"],
    "AnyHttpUrl": ["http://localhost:8080/"],
    "HttpUrl": ["https://bücher.example/ä"],
    "FileUrl": ["file:///tmp/a"],
    "FtpUrl": ["ftp://example.com/a"],
    "WebsocketUrl": ["wss://example.com/"],
    "AnyWebsocketUrl": ["ws://example.com/"],
    "PostgresDsn": ["postgres://u:p@a.example:5432,b.example:5432/db"],
    "CockroachDsn": ["cockroachdb://u@a.example/db"],
    "AmqpDsn": ["amqp://a.example"],
    "RedisDsn": ["redis://a.example:6379/0"],
    "MongoDsn": ["mongodb://a.example:27017/db"],
    "KafkaDsn": ["kafka://a.example:9092"],
    "NatsDsn": ["nats://a.example:4222"],
    "MySQLDsn": ["mysql://u@a.example/db"],
    "MariaDBDsn": ["mariadb://u@a.example/db"],
    "ClickHouseDsn": ["clickhouse+native://u@a.example/db"],
    "SnowflakeDsn": ["snowflake://u:p@account/db"],
    "EmailStr": ["ada@example.com"],
    "NameEmail": ["Ada <ada@example.com>"],
    "IPvAnyAddress": ["192.0.2.1", "2001:db8::1"],
    "IPvAnyInterface": ["192.0.2.1/24", "2001:db8::1/64"],
    "IPvAnyNetwork": ["192.0.2.0/24", "2001:db8::/32"],
}

# The functions and generic types that it exports, each with its use.
APPLIED: dict[str, tuple[Any, list[Any]]] = {
    "conint": (lambda it: it(gt=0, le=10, multiple_of=2), [2, 10]),
    "confloat": (lambda it: it(ge=0, lt=1, multiple_of=0.25), [0.75]),
    "condecimal": (lambda it: it(max_digits=5, decimal_places=2), ["123.45", "-0.5"]),
    "constr": (lambda it: it(min_length=2, max_length=4, pattern=r"^\w+$"), ["ab_1"]),
    "conbytes": (lambda it: it(max_length=3), ["abc"]),
    "conlist": (lambda it: it(int, min_length=2, max_length=3), [[1, 2]]),
    "conset": (lambda it: it(int, min_length=1), [[1]]),
    "confrozenset": (lambda it: it(str, max_length=1), [["a"]]),
    "condate": (lambda it: it(gt=datetime.date(2010, 1, 1)), ["2024-02-29"]),
    "Secret": (lambda it: it[str], ["secret"]),
    "SocketPath": (lambda it: it, []),
    "OnErrorOmit": (lambda it: list[it[int]], [[1]]),  # type: ignore[valid-type]
}

# What else its two modules of types export: annotations, encoders and one function.
NOT_TYPES = {
    *("Strict", "StringConstraints", "AllowInfNan", "FailFast", "UrlConstraints"),
    *("Discriminator", "Tag", "GetPydanticSchema", "validate_email"),
    *("EncoderProtocol", "EncodedBytes", "EncodedStr", "Base64Encoder"),
}


class Colour(enum.Enum):
    RED = "red"
    GREEN = "green"


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Point(NamedTuple):
    across: int
    down: float


class Film(TypedDict, total=False):
    title: str
    year: int


@dataclasses.dataclass
class Pair:
    left: str
    right: int = 0


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog"]
    name: str | None = None


class Tree(BaseModel):
    label: str
    children: list["Tree"] = []


class Author(BaseModel):
    books: list["Book"] | None = None


class Book(BaseModel):
    author: Author | None = None


class Page(BaseModel, Generic[T]):
    items: list[T]


class Aliased(BaseModel):
    top: int = Field(alias="$top")


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")
    known: int


class Password(BaseModel):
    model_config = ConfigDict(regex_engine="python-re")
    text: str = Field(pattern=r"^(?=.*\d)(?!.*(.)\1).{4,}$")


class Named(BaseModel):
    model_config = ConfigDict(regex_engine="python-re")
    text: str = Field(pattern=r"(?i)\A(?P<word>[a-z]+)-(?P=word)\Z")


LOCAL = {"type": "string", "pattern": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$"}
TREE = {"label": "a", "children": [{"label": "b", "children": [{"label": "c"}]}]}

STANDARD: list[Case] = [
    ("bool", bool, [False]),
    ("int", int, [7, -(2**63)]),
    ("float", float, [0.1]),
    ("str", str, ["text"]),
    ("bytes", bytes, ["abc"]),
    ("None", type(None), [None]),
    ("Any", Any, [None, "a", [1, [2]], {"a": {"b": 1}}]),
    ("complex", complex, ["1+2j"]),
    ("Decimal", decimal.Decimal, ["1.10", "-3"]),
    ("Fraction", fractions.Fraction, ["1/3"]),
    ("date", datetime.date, ["2024-02-29"]),
    ("datetime", datetime.datetime, [PAST, FUTURE]),
    ("datetime, naive", datetime.datetime, [NAIVE]),
    (
        "NaiveDatetime, with a pattern",
        Annotated[pydantic.NaiveDatetime, pydantic.WithJsonSchema(LOCAL)],
        [NAIVE],
    ),
    ("time", datetime.time, ["09:30:00Z", "23:59:59.5+01:00"]),
    ("time, naive", datetime.time, ["09:30:00"]),
    ("timedelta", datetime.timedelta, ["P3DT4H", "PT0S", "PT1H5S", "P400D"]),
    ("timedelta, fractional", datetime.timedelta, ["PT1.5S"]),
    ("timedelta, negative", datetime.timedelta, ["-P1D"]),
    ("ZoneInfo", zoneinfo.ZoneInfo, ["Europe/Oslo"]),
    ("UUID", uuid.UUID, [uuid_of(4)]),
    ("Path", pathlib.Path, ["a/b.txt"]),
    ("Pattern", re.Pattern, ["^a+$"]),
    ("IPv4Address", ipaddress.IPv4Address, ["192.0.2.1"]),
    ("IPv6Address", ipaddress.IPv6Address, ["2001:db8::1"]),
    ("IPv4Interface", ipaddress.IPv4Interface, ["192.0.2.1/24"]),
    ("IPv6Interface", ipaddress.IPv6Interface, ["2001:db8::1/64"]),
    ("IPv4Network", ipaddress.IPv4Network, ["192.0.2.0/24"]),
    ("IPv6Network", ipaddress.IPv6Network, ["2001:db8::/32"]),
    ("Enum", Colour, ["red"]),
    ("IntEnum", Level, [2]),
    ("Literal", Literal["a", 1, True], ["a", 1, True]),
    ("Optional", int | None, [None, 1]),
    ("Union", int | str | list[int], [1, "1", []]),
    ("list", list[int], [[], [1, 1]]),
    ("list, bare", list, [[1, "a", {"b": []}]]),
    ("tuple", tuple[int, str], [[1, "a"]]),
    ("tuple, empty", tuple[()], [[]]),
    ("tuple, variadic", tuple[int, ...], [[1, 2, 3]]),
    ("NamedTuple", Point, [[1, 2.5]]),
    ("set", set[int], [[1, 2]]),
    ("frozenset", frozenset[str], [["a"]]),
    ("deque", collections.deque[int], [[1]]),
    ("Sequence", Sequence[str], [["a"]]),
    ("dict", dict[str, int], [{}, {"a": 1}]),
    ("dict, bare", dict, [{"a": {"b": [1]}}]),
    ("dict, int keys", dict[int, int], [{"1": 1}]),
    ("dict, enum keys", dict[Colour, int], [{"red": 1}]),
    ("dict, UUID keys", dict[uuid.UUID, int], [{uuid_of(4): 1}]),
    (
        "dict, patterned keys",
        dict[Annotated[str, Field(pattern="^a")], int],
        [{"ab": 1}],
    ),
    ("Mapping", Mapping[str, float], [{"a": 1.5}]),
    ("OrderedDict", collections.OrderedDict[str, int], [{"a": 1}]),
    ("defaultdict", collections.defaultdict[str, int], [{"a": 1}]),
    ("Counter", collections.Counter[str], [{"a": 2}]),
    ("TypedDict", Film, [{}, {"title": "a"}]),
    ("dataclass", Pair, [{"left": "a"}]),
    ("RootModel", pydantic.RootModel[list[int]], [[1]]),
    (
        "discriminated union",
        Annotated[Cat | Dog, Field(discriminator="kind")],
        [{"kind": "cat"}, {"kind": "dog"}],
    ),
    ("recursive model", Tree, [TREE]),
    ("mutual models", Author, [{"books": [{"author": {"books": [{}]}}]}]),
    ("generic model", Page[Cat], [{"items": [{"kind": "cat"}]}]),
    ("alias", Aliased, [{"$top": 1}]),
    ("extra keys", Open, [{"known": 1, "other": "a"}]),
    ("lookaround", Password, [{"text": "abc1"}]),
    ("Python's pattern syntax", Named, [{"text": "Ab-Ab"}]),
]

# A model is told to write the first, so Pydantic must take it. The others are just outside a type.
NEAR_MISSES: list[Any] = [
    "PT1H0M5S",
    *(
        "2023-02-29",
        "25:00:00Z",
        "P",
        "192.0.2.256",
        "192.0.2.0/33",
        "a@",
        "1.2.3",
        "1234.567",
    ),
    *({"text": "abb1"}, {"kind": "bird"}, {"blue": 1}, [1, 2, 3, 4], 11),
]


def cases() -> Iterator[Case]:
    exported = {*pydantic.types.__all__, *pydantic.networks.__all__}
    if missing := exported - EXPORTED.keys() - APPLIED.keys() - NOT_TYPES:
        sys.exit(f"these types have no case: {sorted(missing)}")
    for name, values in EXPORTED.items():
        if name in exported:
            yield name, getattr(pydantic, name), values
    for name, (apply, values) in APPLIED.items():
        if name in exported:
            yield name, apply(getattr(pydantic, name)), values
    yield from STANDARD


def written(model: type[BaseModel], value: Any) -> Any:
    instance = model.model_validate_json(json.dumps({"x": value}))
    return json.loads(instance.model_dump_json(by_alias=True, round_trip=True))["x"]


def is_refused(model: type[BaseModel], value: Any) -> bool:
    try:
        model.model_validate_json(json.dumps({"x": value}))
    # Some validators let their own errors through, such as an ImportError or an OSError.
    except Exception:  # noqa: BLE001
        return True
    return False


def main() -> None:
    models = []
    for name, annotation, values in cases():
        try:
            model = pydantic.create_model("Model", x=(annotation, ...))
            schema = json.loads(json.dumps(model.model_json_schema()))
            models.append(
                (name, model, schema, [written(model, value) for value in values])
            )
        except (pydantic.PydanticUserError, NotImplementedError, TypeError):
            print(
                f"Pydantic {pydantic.VERSION} has no JSON form of {name}",
                file=sys.stderr,
            )
    all_values = [value for *_, values in models for value in values] + NEAR_MISSES
    probes = {json.dumps(value): value for value in all_values}.values()
    for name, model, schema, values in models:
        refused = [probe for probe in probes if is_refused(model, probe)]
        print(
            json.dumps(
                {"name": name, "schema": schema, "written": values, "refused": refused}
            )
        )


if __name__ == "__main__":
    main()
