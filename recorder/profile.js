() => ({
  locale: navigator.language.split("@")[0],
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  viewport: `${innerWidth}x${innerHeight}`,
})
