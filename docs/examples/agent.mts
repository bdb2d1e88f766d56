// Ask to delete a file, and wait for a person: npx tsx agent.mts PATH

type FileRequest = { id: string; status: string; note?: string };

async function call(path: string, body?: object): Promise<FileRequest> {
  const response = await fetch(process.env.FILEGOV_URL + path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${process.env.FILEGOV_TOKEN}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) {
    throw new Error(`${answer.error.code}: ${answer.error.message}`);
  }
  return answer;
}

let request = await call("/v1/requests", { reason: "no longer needed", ops: [{ op: "delete", path: process.argv[2] }] });
console.log(request.id);
while (request.status === "pending" || request.status === "running") {
  request = await call(`/v1/requests/${request.id}?wait=30s`);
}
console.log(request.status, request.note ?? "");
