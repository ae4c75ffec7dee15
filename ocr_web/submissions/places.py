"""Lead a person back to the page that they were on."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from reviews.web.actions import local_address


def page_of_form(request: HttpRequest) -> str:
    """A form's own address will not do, because many take only a POST."""
    headers = request.headers
    told = headers.get("HX-Current-URL") or headers.get("Referer") or request.POST.get("next", "")
    return local_address(told)


def send_to(request: HttpRequest, url: str) -> HttpResponse:
    """htmx follows a redirect unseen, and would swap the whole page into part of this one."""
    response = HttpResponseRedirect(url)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers={"HX-Redirect": response.url})
    return response
