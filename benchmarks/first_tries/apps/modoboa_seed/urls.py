"""Serves the single page beside the API, as the web server of a real site does."""

import os
from pathlib import Path

import modoboa
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import include, path, re_path
from django.views.static import serve

FRONTEND = Path(modoboa.__file__).with_name("frontend_dist")


def config(request: HttpRequest) -> JsonResponse:
    site = os.environ["PUBLIC_URL"]
    return JsonResponse(
        {
            "API_BASE_URL": f"{site}api/v2",
            "OAUTH_AUTHORITY_URL": f"{site}api/o",
            "OAUTH_CLIENT_ID": "frontend",
            "OAUTH_REDIRECT_URI": f"{site}login/logged",
            "OAUTH_POST_REDIRECT_URI": site,
        }
    )


def frontend(request: HttpRequest, name: str) -> HttpResponseBase:
    return serve(request, name if (FRONTEND / name).is_file() else "index.html", FRONTEND)


urlpatterns = [
    path("", include("modoboa.urls")),
    path("config.json", config),
    re_path("^(?!api/)(?P<name>.*)$", frontend),
]
