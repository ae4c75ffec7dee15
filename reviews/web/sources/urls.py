from django.urls import path

from reviews.web.sources import connections, files, uploads
from reviews.web.sources import pages as sources

# A repository's name may hold slashes, so it comes last, or before `/-/`, which no name holds.
urlpatterns = [
    path("connections", connections.index, name="connections"),
    path("connections/new/<slug:kind>", connections.edit, name="connection-add"),
    path("connections/<int:pk>", connections.edit, name="connection"),
    path("connections/<int:pk>/test", connections.test, name="connection-test"),
    path("connections/<int:pk>/remove", connections.remove, name="connection-remove"),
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
