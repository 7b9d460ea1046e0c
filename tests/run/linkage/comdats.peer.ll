$shared = comdat any
$every_copy = comdat nodeduplicate

@shared = linkonce_odr global i32 1, comdat
@every_copy = internal global i32 40, comdat
