export async function benchReview(_dir) {}
