export async function benchCommands(_dir) {}
