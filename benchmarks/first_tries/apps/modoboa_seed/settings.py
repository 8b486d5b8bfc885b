from pathlib import Path

BASE_DIR = str(Path.cwd())
SECRET_KEY = "first-tries"
ALLOWED_HOSTS = ["127.0.0.1"]
SITE_ID = 1
ROOT_URLCONF = "urls"
LANGUAGE_CODE, TIME_ZONE = "de", "Europe/Berlin"
STATIC_URL, MEDIA_URL, MEDIA_ROOT = "/sitestatic/", "/media/", "media"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
AUTH_USER_MODEL = "core.User"
DATABASES = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "mail.db", "OPTIONS": {"transaction_mode": "IMMEDIATE"}}
}
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

PARTS = ["core", "lib", "admin", "autoconfig", "transport", "relaydomains", "limits", "parameters", "dnstools"]
MODOBOA_APPS = ["modoboa", *(f"modoboa.{part}" for part in [*PARTS, "maillog", "dmarc", "pdfcredentials"])]
INSTALLED_APPS = [
    *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "messages", "sites", "staticfiles")),
    *("reversion", "oauth2_provider", "rest_framework", "rest_framework.authtoken", "django_filters"),
    *("drf_spectacular", "phonenumber_field", "django_rename_app", "django_rq"),
    *("django_otp", "django_otp.plugins.otp_totp", "django_otp.plugins.otp_static"),
    *MODOBOA_APPS,
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "modoboa.core.middleware.LocalConfigMiddleware",
    "modoboa.lib.middleware.CommonExceptionCatcher",
    "modoboa.lib.middleware.RequestCatcherMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.template.context_processors.static",
                "django.contrib.auth.context_processors.auth",
                "modoboa.core.context_processors.theme",
            ]
        },
    }
]
LOGGING = {
    "version": 1,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"]},
    "disable_existing_loggers": False,
}
OAUTH2_PROVIDER = {
    "OAUTH2_VALIDATOR_CLASS": "modoboa.core.oauth2_validators.OAuth2Validator",
    "OIDC_ENABLED": True,
    "OIDC_RSA_PRIVATE_KEY": Path("oidc.pem").read_text(),
    "SCOPES": {scope: scope for scope in ("openid", "read", "write")},
}
THROTTLES = ["user", "ddos", "ddos_lesser", "login"]
THROTTLES += [f"password_recovery_{step}" for step in ("request", "totp_check", "apply")]
REST_FRAMEWORK = {
    "DEFAULT_THROTTLE_RATES": dict.fromkeys(THROTTLES, "1000/minute"),
    "DEFAULT_AUTHENTICATION_CLASSES": ["oauth2_provider.contrib.rest_framework.OAuth2Authentication"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_VERSIONING_CLASS": "rest_framework.versioning.NamespaceVersioning",
}

# No mail server, Redis or news feed stands behind this site. The socket is never made.
DOVECOT_SUPPORTED_SCHEMES = "SHA512-CRYPT"
DISABLE_DASHBOARD_EXTERNAL_QUERIES = True
MODOBOA_API_URL = ""
REDIS_URL = f"unix://{BASE_DIR}/redis.sock"
RQ_QUEUES = {name: {"URL": REDIS_URL} for name in ("dkim", "modoboa", "dovecot", "privileged")}
