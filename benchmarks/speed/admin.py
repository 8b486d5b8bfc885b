"""The Django admin over one table, as a process: python admin.py PORT DATABASE PASSWORD"""

import sys

import django
from django.conf import settings

port, database, password = sys.argv[1:]
APPS = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
PROCESSORS = ["django.template.context_processors.request", "django.contrib.auth.context_processors.auth"]
PROCESSORS += ["django.contrib.messages.context_processors.messages"]
settings.configure(
    DEBUG=True,  # which serves the static files
    SECRET_KEY="for-this-benchmark-only",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
    # A slow hash would charge the plain script, which signs in each time, for the server's choice.
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": PROCESSORS},
        }
    ],
)
django.setup()

from django.contrib import admin, auth  # noqa: E402 - these need the settings
from django.core.management import call_command  # noqa: E402
from django.db import connection, models  # noqa: E402
from django.urls import path  # noqa: E402


class Product(models.Model):
    name = models.CharField(max_length=100)
    category = models.CharField(max_length=20, choices=[("t", "Tools"), ("g", "Garden")])
    price = models.DecimalField(max_digits=8, decimal_places=2)
    featured = models.BooleanField(default=False)

    class Meta:
        app_label = "sessions"  # any installed app will do


admin.site.register(Product, list_display=["name", "category", "price", "featured"], list_per_page=20)
urlpatterns = [path("admin/", admin.site.urls)]
call_command("migrate", verbosity=0)
with connection.schema_editor() as editor:
    editor.create_model(Product)
auth.get_user_model().objects.create_superuser("admin", password=password)
call_command("runserver", f"127.0.0.1:{port}", use_reloader=False)
