// uses: nothing
void *reported_collection;

void objc_enumerationMutation(void *collection) { reported_collection = collection; }
