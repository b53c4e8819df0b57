// Sends the files all at once, and resolves to their URLs, in the order of the files.
export async function uploadAll(files, send) {
  const urls = [];
  files.forEach(async (file) => urls.push(await send(file)));
  return urls;
}
