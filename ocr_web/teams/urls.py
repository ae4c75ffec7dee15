"""The routes for teams, repository access and each person's page."""

from django.urls import path

from ocr_web.teams.views import people, repositories, teams

urlpatterns = [
    path("teams", teams.index, name="teams"),
    path("teams/new", teams.edit, name="team-new"),
    path("teams/<int:pk>", teams.edit, name="team"),
    path("teams/<int:pk>/delete", teams.delete, name="team-delete"),
    path("teams/repositories", repositories.index, name="teams-repositories"),
    path("teams/repositories/<path:repo>", repositories.detail, name="source-access"),
    path("people/<int:pk>", people.detail, name="person"),
    path("people/<int:pk>/teams", people.set_teams, name="person-teams"),
    path("people/<int:pk>/leave", people.leave, name="person-leave"),
    path("people/<int:pk>/limit", people.set_limit, name="person-limit"),
    path("people/<int:pk>/lift-limit", people.lift_limit, name="person-lift-limit"),
]
