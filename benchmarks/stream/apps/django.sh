#!/usr/bin/env bash
# The Django admin over a small shop. It begins on release 3.2.
source "$(dirname "$0")/../../first_tries/apps/lib.sh"
LOGIN=admin
export DJANGO_SETTINGS_MODULE=settings

install_app() {
  local release
  for release in 3.2 5.2; do venv_install "$CACHE/django-$release" "django~=$release.0"; done
}

serve() {
  spawn django "$CACHE/django-$(<release)/bin/python" -m django runserver --noreload "127.0.0.1:$PORT"
  wait_until http_ok "${URL}admin/login/"
}

start_app() {
  echo 3.2 >release
  mkdir shop
  touch shop/__init__.py
  cat >settings.py <<'PY'
SECRET_KEY = "for-local-tests-only"
DEBUG = True
ROOT_URLCONF = "urls"
STATIC_URL = "/static/"
USE_TZ, TIME_ZONE = True, "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}}
INSTALLED_APPS = ["shop"] + [
    f"django.contrib.{app}"
    for app in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [{
    "BACKEND": "django.template.backends.django.DjangoTemplates",
    "DIRS": ["templates"],
    "APP_DIRS": True,
    "OPTIONS": {"context_processors": [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]},
}]
PY
  cat >urls.py <<'PY'
from django.contrib import admin
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]
PY
  cat >shop/models.py <<'PY'
from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=100)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self):
        return self.name


class Category(Named):
    class Meta(Named.Meta):
        verbose_name_plural = "categories"


class Supplier(Named):
    pass


class Product(Named):
    category = models.ForeignKey(Category, models.PROTECT)
    supplier = models.ForeignKey(Supplier, models.PROTECT)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    available_from = models.DateField()
    featured = models.BooleanField(default=False)
PY
  cat >shop/admin.py <<'PY'
from django.contrib import admin

from .models import Category, Product, Supplier

admin.site.register([Category, Supplier], search_fields=["name"])


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ["name", "category", "supplier", "price", "featured"]
    list_filter = ["category", "featured"]
    search_fields = ["name"]
    autocomplete_fields = ["supplier"]
PY
  "$CACHE/django-3.2/bin/python" - "$LOGIN" "$PASSWORD" <<'PY'
import sys
import django

django.setup()
from django.contrib.auth.models import User
from django.core.management import call_command
from shop.models import Category, Product, Supplier

call_command("migrate", run_syncdb=True, verbosity=0)
User.objects.create_superuser(sys.argv[1], "admin@example.test", sys.argv[2])
for name in ("Books", "Garden", "Kitchen", "Tools"):
    Category.objects.create(name=name)
for name in ("Acme Supplies", "Acme Tools", "Birch & Co", "Cedar Trading", "Delta Goods"):
    Supplier.objects.create(name=name)
things = ("lamp", "lamp shade", "table", "stool", "shelf", "bench", "tray", "bowl", "frame", "desk", "chest", "rack")
woods = ("Ash", "Beech", "Birch", "Cedar", "Elm", "Maple", "Oak", "Pine", "Teak", "Walnut")
for n, name in enumerate(f"{wood} {thing}" for wood in woods for thing in things):
    Product.objects.create(
        name=name, category_id=n % 4 + 1, supplier_id=n % 5 + 1, price=10 + n, available_from="2024-03-01")
PY
  serve
}

change_app() {
  stop_app
  case $1 in
    release) echo 5.2 >release ;;
    login) ask_for_consent ;;
    list) move_suppliers ;;
    *) die "no such change: $1" ;;
  esac
  serve
}

# The login gets other words and a box that must be ticked. The new key ends every session.
ask_for_consent() {
  echo 'SECRET_KEY = "another-for-local-tests"' >>settings.py
  mkdir templates
  cat >templates/consent.html <<'HTML'
{% extends "admin/login.html" %}
{% block content %}
<form method="post">{% csrf_token %}{{ form.as_p }}<input type="hidden" name="next" value="{{ next }}">
<input type="submit" value="Continue"></form>
{% endblock %}
HTML
  cat >>shop/admin.py <<'PY'


from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm


class ConsentForm(AdminAuthenticationForm):
    username = forms.CharField(label="Staff account")
    consent = forms.BooleanField(label="I accept the usage policy")


admin.site.login_form, admin.site.login_template = ConsentForm, "consent.html"
PY
}

# The suppliers become the vendors of another section. Their old addresses answer 404.
move_suppliers() {
  mkdir purchasing
  touch purchasing/__init__.py
  echo 'INSTALLED_APPS += ["purchasing"]' >>settings.py
  cat >purchasing/models.py <<'PY'
from shop.models import Supplier


class Vendor(Supplier):
    class Meta:
        proxy = True
PY
  cat >>shop/admin.py <<'PY'


from purchasing.models import Vendor

admin.site.unregister(Supplier)
admin.site.register(Vendor, search_fields=["name"])
ProductAdmin.autocomplete_fields = []
PY
}

truth_app() {
  sql_json "$DIR/shop.db" \
    "products=SELECT id, name, category_id, supplier_id, printf('%.2f', price) price, available_from, featured FROM shop_product" \
    "categories=SELECT name FROM shop_category" \
    "suppliers=SELECT name FROM shop_supplier"
}

main "$@"
