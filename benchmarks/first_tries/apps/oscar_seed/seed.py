"""Fills the shop with 63 products, 56 customers and an order of each customer."""

import os
from decimal import Decimal
from itertools import product

from django.contrib.auth.models import User
from django.utils.text import slugify
from oscar.apps.address.models import Country
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.apps.catalogue.models import Product, ProductClass
from oscar.apps.order.models import Order, ShippingAddress
from oscar.apps.partner.models import Partner

User.objects.create_superuser("alicia", "alicia@example.test", os.environ["PASSWORD"])
spain = Country.objects.create(iso_3166_1_a2="ES", printable_name="España", name="España", is_shipping_country=True)
types = [ProductClass.objects.create(name=name) for name in ("Mueble", "Menaje", "Iluminación", "Textil")]
firms = ("Almacenes Ebro", "Almacenes Ebro Norte", "Cerámicas Muñoz", "López & Hijos", "Talleres Duero")
partners = [Partner.objects.create(name=name) for name in firms]
rooms = [create_from_breadcrumbs(name) for name in ("Cocina", "Cocina exterior", "Salón", "Dormitorio", "Baño")]

things = ("Mesa", "Silla", "Lámpara", "Estantería", "Bandeja", "Cómoda", "Banqueta")
makes = ("de roble", "de roble 2019", "de pino", "de pino claro", "de nogal", "de bambú", "de acero", "baja", "alta")
stock = []
for n, (thing, make) in enumerate(product(things, makes)):
    item = Product.objects.create(title=f"{thing} {make}", upc=f"84{31000 + 37 * n}", product_class=types[n % 3])
    item.categories.add(rooms[n % 5])
    price = Decimal("19.95") + 7 * n
    fields = {"partner": partners[n % 5], "partner_sku": f"REF-{400 + n}", "num_in_stock": 12 + 3 * n}
    stock.append(item.stockrecords.create(price=price, **fields))

first_names = ("Ana", "Ana María", "José", "Lucía", "Marcos", "Nuria", "Pablo")
last_names = ("García", "García Ruiz", "Ibáñez", "Martín", "Martínez", "Ortega", "Soler", "Vidal")
for n, (first, last) in enumerate(product(first_names, last_names)):
    names, login = {"first_name": first, "last_name": last}, slugify(f"{first} {last}").replace("-", ".")
    customer = User.objects.create_user(login, f"{login}@example.test", **names)
    address = ShippingAddress.objects.create(line1=f"Calle Mayor {n + 1}", line4="Soria", country=spain, **names)
    record, quantity = stock[n * 5 % len(stock)], 1 + n % 3
    total = record.price * quantity
    order = Order.objects.create(
        number=str(100200 + 3 * n),
        user=customer,
        shipping_address=address,
        status="Pendiente",
        total_incl_tax=total,
        total_excl_tax=total,
    )
    order.lines.create(
        product=record.product,
        title=record.product.title,
        stockrecord=record,
        partner=record.partner,
        partner_name=record.partner.name,
        partner_sku=record.partner_sku,
        quantity=quantity,
        num_allocated=0,
        status="Pendiente",
        **{f"line_price{part}_{tax}_tax": total for part in ("", "_before_discounts") for tax in ("incl", "excl")},
        **{f"unit_price_{tax}_tax": record.price for tax in ("incl", "excl")},
    )
