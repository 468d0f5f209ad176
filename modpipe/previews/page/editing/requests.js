// Asking modpipe to change the mod. The secret that allows it is in the page's own address.

const MAX_UPLOAD_MB = 512;

/** @param {string} message @param {string} note @returns {Outcome} */
const failure = (message, note) => ({ message, notes: [note], failed: true });

/** @param {Action} action @param {File[]} [files] @returns {Promise<Outcome>} */
export async function send(action, files = []) {
  const listed = files.length ? { files: files.map(({ name, size }) => ({ name, size })) } : {};
  const body = new Blob([`${JSON.stringify({ ...action, ...listed })}\n`, ...files]);
  // A browser hides the answer to an upload that is cut short.
  if (body.size > MAX_UPLOAD_MB * 2 ** 20) {
    return failure(`That is more than the limit of ${MAX_UPLOAD_MB} MB.`, "Use modpipe assign for it.");
  }
  try {
    // Under the page's own referrer policy, some browsers would not name its origin.
    const response = await fetch("api/edit", { method: "POST", body, referrerPolicy: "same-origin" });
    const isJson = response.headers.get("content-type") === "application/json";
    return isJson ? await response.json() : failure("That was not done.", await response.text());
  } catch {
    const note = "Check that modpipe is still running, and that you chose files and no folder.";
    return failure("That did not reach modpipe.", note);
  }
}
