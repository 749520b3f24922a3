// The lessons write `ml.read_idx`, and the search knows it as `mnistlab.read_idx`.
const address = new URL(location);
const query = address.searchParams.get("q") ?? "";
if (/\bml\./.test(query)) {
  address.searchParams.set("q", query.replace(/\bml\./g, "mnistlab.").replace(/\(.*/, ""));
  history.replaceState(null, "", address);
}

// A tap opens a picture by itself, where it can be enlarged.
document.addEventListener("DOMContentLoaded", () => {
  for (const picture of document.querySelectorAll("article img[src*='_images/']:not(a img)")) {
    const link = Object.assign(document.createElement("a"), { href: picture.src, title: "Enlarge" });
    picture.replaceWith(link);
    link.append(picture);
  }
});
