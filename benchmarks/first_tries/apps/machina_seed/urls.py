from django.contrib.auth.views import LoginView
from django.urls import include, path

urlpatterns = [path("connexion/", LoginView.as_view(template_name="login.html")), path("", include("machina.urls"))]
