"""The route `/mcp`."""

from django.urls import path

from ocr_web.remote_agents import views

urlpatterns = [path("mcp", views.mcp, name="mcp")]
