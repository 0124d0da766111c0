/** The machine is masked out in blocks, this many across and down the picture: each is large enough for a glove. */
export const MASK_BLOCKS = { columns: 8, rows: 6 } as const;
