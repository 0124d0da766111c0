export async function benchSoak(_dir) {}
