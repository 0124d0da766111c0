// Electron's own menu and dialogs.
export const WINDOW_TEXT = {
  cannotStart: 'Cutline cannot start',
  saved: (path: string) => `Saved ${path}`,
  notSaved: (file: string) => `${file} was not saved.`,
  notSavedWhy: 'The disk may be full, locked or unplugged.',
  startAtLogin: 'Start at login',
  offerStart: 'Start Cutline whenever this tablet starts?',
  yes: 'Yes',
  no: 'No',
  unchanged: (cause: string) => `That could not be changed: ${cause}.`,
};
