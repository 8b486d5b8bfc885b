// Logs in to the admin API, and returns a function that sends it a query.
module.exports = async (port) => {
  const headers = { "content-type": "application/json" };
  const ask = async (query, variables) => {
    const body = JSON.stringify({ query, variables });
    const reply = await fetch(`http://127.0.0.1:${port}/admin-api`, { method: "POST", headers, body });
    const token = reply.headers.get("vendure-auth-token");
    if (token) headers.authorization = `Bearer ${token}`;
    const { data, errors } = await reply.json();
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  };
  await ask(`mutation { login(username: "alice", password: "${process.env.PASSWORD}") { __typename } }`);
  return ask;
};
