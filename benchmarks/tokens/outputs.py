"""The types of tests/tokens.rs, with the same descriptions and rules, and their values."""

from typing import Any

from pydantic import BaseModel, EmailStr, Field


class Customer(BaseModel):
    name: str = Field(min_length=1, max_length=100)
    email: EmailStr


class Line(BaseModel):
    sku: str = Field(
        pattern="^[A-Z]{3}-[0-9]{4}$", description="The seller's code for the product."
    )
    description: str = Field(min_length=1, max_length=200)
    quantity: int = Field(ge=1, le=10000)
    unit_price: float = Field(ge=0, description="Before tax.")
    discount_percent: int | None = Field(default=None, ge=0, le=100)


class Invoice(BaseModel):
    """An invoice, as it is printed."""

    number: str = Field(pattern="^INV-[0-9]{6}$")
    customer: Customer
    lines: list[Line] = Field(
        min_length=1,
        max_length=1000,
        description="In the order in which they are printed.",
    )
    total: float = Field(ge=0, description="With tax.")
    paid: bool


class Person(BaseModel):
    name: str
    age: int


PERSON = Person(name="Ada Lovelace", age=36)

# The same as `sample(100)` in benchmarks/src/invoice.rs.
INVOICE = Invoice(
    number="INV-004217",
    customer=Customer(name="Harbour Works Ltd", email="ap@example.com"),
    lines=[
        Line(
            sku=f"BLT-{index:04}",
            description=f"Stainless steel hex bolt, M{index % 20 + 3} x 40 mm, box of 50",
            quantity=index % 40 + 1,
            unit_price=(index * 37 % 9000 + 99) / 100,
            discount_percent=15 if index % 4 == 0 else None,
        )
        for index in range(100)
    ],
    total=48210.75,
    paid=False,
)

FAULTY_LINE = 41
PATCH = {f"/lines/{FAULTY_LINE}/quantity": INVOICE.lines[FAULTY_LINE].quantity}


def faulty_invoice() -> dict[str, Any]:
    invoice = INVOICE.model_dump()
    invoice["lines"][FAULTY_LINE]["quantity"] = 0
    return invoice


def printed_invoice() -> str:
    """The text that a model would read the invoice from."""
    rows = [
        f"Invoice {INVOICE.number}",
        f"To: {INVOICE.customer.name} <{INVOICE.customer.email}>",
        "Code | Description | Quantity | Unit price | Discount",
    ]
    for line in INVOICE.lines:
        row = (
            f"{line.sku} | {line.description} | {line.quantity} | {line.unit_price:.2f}"
        )
        rows.append(
            f"{row} | {line.discount_percent}%" if line.discount_percent else row
        )
    rows.append(f"Total with tax: {INVOICE.total:.2f}, not yet paid")
    return "\n".join(rows)
