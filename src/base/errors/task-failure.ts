/** Fails one task on one host, with a message for the operator. */
export class TaskFailure extends Error {}

/** In a dry run: nothing can tell what the task would do. */
export class NoPreview extends Error {}
