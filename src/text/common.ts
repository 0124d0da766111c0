export const COMMON_TEXT = {
  connecting: 'Connecting to Cutline…',
  notAnswering: 'Cutline is not answering.',
  cannotDraw: 'The picture cannot be drawn.',
  pickedFiles: 'the picked files',
  less: (label: string) => `${label}: less`,
  more: (label: string) => `${label}: more`,
  name: 'Name',
  add: 'Add',
};
