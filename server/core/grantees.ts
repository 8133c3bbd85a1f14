/** The groups and single people that something is open to, by name. Rows hold their ids instead. */
export interface Grantees {
  groups: string[];
  people: string[];
}

/** Neither a group's name nor a username depends on letter case. */
export const foldName = (name: string): string => name.trim().normalize().toLowerCase();

export const sameName = (a: string, b: string): boolean => foldName(a) === foldName(b);
