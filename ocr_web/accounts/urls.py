"""The routes for logging in, and for the People and API tokens pages."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from ocr_web.accounts.views import entry, people, tokens

urlpatterns = [
    path("login", entry.Login.as_view(), name="login"),
    path("logout", login_not_required(LogoutView.as_view()), name="logout"),
    path("password", entry.ChangePassword.as_view(), name="password"),
    path("join/<slug:secret>", entry.join, name="join"),
    path("people", people.index, name="people"),
    path("people/<int:pk>/role", people.set_role, name="person-role"),
    path("people/<int:pk>/reset", people.reset, name="person-reset"),
    path("people/<int:pk>/activate", people.set_active, {"is_active": True}, "person-activate"),
    path(
        "people/<int:pk>/deactivate", people.set_active, {"is_active": False}, "person-deactivate"
    ),
    path("people/links/<int:pk>/cancel", people.cancel_link, name="link-cancel"),
    path("tokens", tokens.index, name="tokens"),
    path("tokens/<int:pk>/revoke", tokens.revoke, name="token-revoke"),
    path("tokens/<int:pk>/take-over", tokens.take_over, name="token-take-over"),
]
