"""Send a person back to the page that a form was on."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from reviews.web.actions import local_address


def page_of_form(request: HttpRequest) -> str:
    """Return the URL of the page that showed the form. The form's own URL may accept only POST."""
    headers = request.headers
    told = headers.get("HX-Current-URL") or headers.get("Referer") or request.POST.get("next", "")
    return local_address(told)


def send_to(request: HttpRequest, url: str) -> HttpResponse:
    """Redirect the browser, in a way that also works for htmx.

    htmx would follow an ordinary redirect, and swap the whole new page into part of the old one.
    """
    response = HttpResponseRedirect(url)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers={"HX-Redirect": response.url})
    return response
