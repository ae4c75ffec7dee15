"""The routes of the Sources and Connections pages."""

from django.urls import path

from reviews.organisations import views as organisations
from reviews.web.sources import connection_app, connections, files, uploads
from reviews.web.sources import pages as sources

# A repository's name may hold slashes, so it comes last, or before `/-/`, which no name holds.
urlpatterns = [
    path("connections", connections.index, name="connections"),
    path("connections/new/<slug:kind>", connections.edit, name="connection-add"),
    path("connections/<int:pk>", connections.edit, name="connection"),
    path("connections/<int:pk>/test", connections.test, name="connection-test"),
    path("connections/<int:pk>/remove", connections.remove, name="connection-remove"),
    path("connections/<int:pk>/organisation", organisations.page, name="connection-organisation"),
    path(
        "connections/<int:pk>/organisation/stop",
        organisations.stop,
        name="connection-organisation-stop",
    ),
    path("connections/github-app", connection_app.start, name="connection-app"),
    path("connections/github-app/created", connection_app.created, name="connection-app-created"),
    path("connections/<int:pk>/install", connection_app.install, name="connection-app-install"),
    path(
        "connections/<int:pk>/installed", connection_app.installed, name="connection-app-installed"
    ),
    path("connections/retry", connections.retry, name="connection-retry"),
    path("sources", sources.index, name="sources"),
    path("sources/-/start", uploads.start, name="source-start"),
    path("sources/-/add", sources.add, name="source-add"),
    path("sources/<path:repo>/-/sync", sources.sync, name="source-sync"),
    path("sources/<path:repo>/-/upload", uploads.upload, name="source-upload"),
    path("sources/<path:repo>/-/files/<int:pk>", files.detail, name="source-file"),
    path("sources/<path:repo>/-/files/<int:pk>/remove", files.remove, name="source-file-remove"),
    path("sources/<path:repo>/-/settings", sources.configure, name="source-settings"),
    path("sources/<path:repo>/-/forge", connections.attach, name="source-forge"),
    path("sources/<path:repo>/-/remove", sources.remove, name="source-remove"),
    path("sources/<path:repo>", sources.detail, name="source"),
]
