/** A group is one folder name, which the service shows as it is. */
export function isGroupName(group: unknown): group is string {
  return typeof group === 'string' && /^[^./\\\p{Cc}][^/\\\p{Cc}]{0,63}$/u.test(group);
}

export const GROUP_NAME_RULE = 'must be 1 to 64 characters, with no slash and no dot in front';
