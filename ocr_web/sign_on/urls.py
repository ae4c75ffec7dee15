"""The routes for logging in through a provider, and for the Sign-on and Your logins pages."""

from django.urls import path

from ocr_web.sign_on.views import admin, entry, own

urlpatterns = [
    path("login/link/<slug:secret>", entry.by_link, name="login-link"),
    path("login/<slug:kind>/", entry.start, name="sign-on-start"),
    path("login/<slug:kind>/callback", entry.callback, name="sign-on-callback"),
    path("logins", own.index, name="logins"),
    path("logins/<slug:kind>/link", own.link, name="logins-link"),
    path("logins/<int:pk>/unlink", own.unlink, name="logins-unlink"),
    path("sign-on", admin.index, name="sign-on"),
    path("sign-on/rules", admin.add_rule, name="sign-on-rules"),
    path("sign-on/rules/<int:pk>/remove", admin.remove_rule, name="sign-on-rule-remove"),
    path("sign-on/turned-away/<int:pk>/link", admin.link, name="sign-on-link"),
    path("sign-on/logins/<int:pk>/unlink", admin.unlink, name="sign-on-unlink"),
]
