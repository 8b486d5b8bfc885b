"""The site that django-todo is installed in."""

import os

DEBUG = True
SECRET_KEY = "first-tries"
ROOT_URLCONF = "urls"
SITE_ID = 1
USE_TZ = False
INSTALLED_APPS = [
    "dal",
    "dal_select2",
    *(f"django.contrib.{name}" for name in ("admin", "auth", "contenttypes", "sessions", "sites", "messages")),
    "django.contrib.staticfiles",
    "todo",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": ["templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "todo.db"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
LOGIN_URL, LOGIN_REDIRECT_URL = "/login/", "/todo/"
MEDIA_URL, MEDIA_ROOT = "/media/", "media"
STATIC_URL, STATICFILES_DIRS = "/static/", [os.environ["SCRIPTS"] + "/node_modules"]
